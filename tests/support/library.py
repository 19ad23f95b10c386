"""Writes small library and training files in their published formats."""

import csv
import json
from itertools import pairwise

from evidence import quran

# Written for these tests; they are no scholar's words.
REMARKS = {
    "2:185": "رخصة للمسافر في الإفطار، ويقضي بعد عودته",
    "5:38": "عقوبة اللصوصية",
    "24:31": "وفيه ذكر الحلي والأساور والخلاخيل والقلائد",
    "43:18": "وفيه ذكر الحلي والأساور والخلاخيل والقلائد",
}
NOTICE = "#  Name: تفسير للتجربة\n#  ID: ar.trial"
COLUMNS = [
    *("Chapter_Arabic", "Section_Arabic", "Hadith_number", "English_Hadith"),
    *("Arabic_Hadith", "Arabic_Matn", "English_Grade", "Arabic_Grade"),
]
INTENTIONS = "إِنَّمَا الأَعْمَالُ بِالنِّيَّاتِ، \u200f وَإِنَّمَا لِكُلِّ امْرِئٍ مَا نَوَى"
FASTING = "مَنْ صَامَ رَمَضَانَ إِيمَانًا وَاحْتِسَابًا غُفِرَ لَهُ مَا تَقَدَّمَ مِنْ ذَنْبِهِ"
SHEPHERDS = "كُلُّكُمْ رَاعٍ وَكُلُّكُمْ مَسْئُولٌ عَنْ رَعِيَّتِهِ"
CLEANLINESS = "الطُّهُورُ شَطْرُ الإِيمَانِ"


def hadith_row(number, matn, chapter="كتاب", section="nan", english="nan", grade="صحيح"):
    return [chapter, section, number, english, f"حَدَّثَنَا فُلَانٌ قَالَ {matn}", matn, "Sahih", grade]


def write_table(path, rows, header=COLUMNS, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def tafsir_text():
    lines = [
        f"{verse.sura.number}|{verse.number}|{REMARKS.get(verse.reference, '')}"
        for verse in quran.verses()
    ]
    return "\n".join([*lines, "", NOTICE, ""])


def write_library(folder):
    (folder / "ar.trial.txt").write_text(tafsir_text(), encoding="utf-8")
    bukhari = [
        hadith_row("1.0", INTENTIONS, english="Deeds are judged by intentions."),
        hadith_row("38", FASTING, "كتاب الصوم", "باب صوم شهر رمضان"),
        hadith_row("5188", SHEPHERDS, "كتاب النكاح", "باب قوا أنفسكم وأهليكم نارا"),
    ]
    write_table(folder / "hadith/Bukhari/Chapter1.csv", bukhari)
    muslim = [hadith_row("223", CLEANLINESS, grade="nan"), hadith_row("760", FASTING)]
    write_table(folder / "hadith/Muslim/Chapter1.csv", muslim)
    return folder


def write_verse_pairs(path, extra=()):
    """Verses that resemble each other are related, and distant ones are not."""
    refrain = [v for v in quran.passage("55:13-77") if v.plain == quran.verse("55:13").plain]
    rows = [(55, a.number, 55, b.number, 1) for a, b in pairwise(refrain[:16])]
    rows += [(26, number, 37, number + 20, 0) for number in range(10, 25)]
    return write_table(path, [*rows, *extra], ["SS", "SV", "TS", "TV", "Label"])


def write_passage_questions(path):
    """Each asks for a verse by some of its words; a few ask what no verse says."""
    rows = [
        {"question": f"ما معنى {' '.join(v.plain_words[2:7])}؟", "relevant": [v.reference]}
        for v in quran.passage("12:4-19")
    ]
    asked = ("تذكرة الطائرة إلى باريس", "إصلاح محرك السيارة", "برمجة الحاسوب", "مباراة كرة القدم")
    return write_lines(path, rows + [{"question": f"ما {q}؟", "relevant": []} for q in asked])


def span_rows(reference):
    """The answer is always the two words that follow the two in the question."""
    return [
        {
            "question": f"ماذا بعد {' '.join(said[at : at + 2])}؟",
            "passage": verse.plain,
            "answers": [{"text": " ".join(said[at + 2 : at + 4]), "start_char": 0}],
        }
        for verse in quran.passage(reference)
        if len(said := verse.plain.split()) > 11
        for at in (1, 6)
    ]
