"""The sites that have a reader of their own."""

from crawler.sites.aliftaa import Aliftaa
from crawler.sites.base import Site
from crawler.sites.binbaz import Binbaz
from crawler.sites.binothaimeen import Binothaimeen
from crawler.sites.dar_alifta import DarAlifta
from crawler.sites.fatawapedia import Fatawapedia
from crawler.sites.islamonline import Islamonline
from crawler.sites.islamqa import Islamqa, IslamqaEnglish
from crawler.sites.islamway import Islamway
from crawler.sites.islamweb import Islamweb

BUILT_IN: dict[str, Site] = {
    site.name: site
    for site in (
        Islamweb(),
        Islamqa(),
        Binbaz(),
        Binothaimeen(),
        IslamqaEnglish(),
        DarAlifta(),
        Aliftaa(),
        Islamonline(),
        Islamway(),
        Fatawapedia(),
    )
}
