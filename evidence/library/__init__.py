"""The imported tafsir, hadith and division into passages, kept verbatim in a folder."""
