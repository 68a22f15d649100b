"""How large an input may be. Each limit is far above real use; docs/files.md lists them."""

MAX_FILE_BYTES = 32 << 30  # unpacked; all of arXiv's metadata is about 5 GB
# Prose packs to a third or a fifth of its size. What unpacks to little may have any ratio.
MAX_PACKING_RATIO, ANY_RATIO_BYTES = 500, 1 << 30
MAX_ROW_BYTES = 16 << 20
MAX_COLUMNS = 1000
MAX_ID_BYTES, MAX_TITLE_BYTES, MAX_ABSTRACT_BYTES = 2_000, 100_000, 1_000_000
MAX_PDF_BYTES, MAX_PAGES = 100 << 20, 1000
