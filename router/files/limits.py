"""The largest input that is read. Sizes are counted after decompression."""

MEBIBYTE = 1024 * 1024

# A million fatwas with long answers come to about 6 GiB.
MAX_FILE_BYTES = 16 * 1024 * MEBIBYTE
# The longest fatwas run to a few hundred thousand characters.
MAX_ROW_CHARACTERS = 4_000_000
# These two are held in memory whole, unlike rows that stream.
MAX_JSON_OBJECT_CHARACTERS = 128_000_000
MAX_WORKBOOK_BYTES = 512 * MEBIBYTE
MAX_SHEET_CELLS = 20_000_000
