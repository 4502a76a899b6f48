"""The tags of the built-in sources."""

from matchdb_assets.sources.source import Tag

BMF = Tag("bmf", name_bit=1, address_bit=1)
EFILE_990 = Tag("efile990", name_bit=2, address_bit=2)
F1023EZ = Tag("f1023ez", name_bit=4, address_bit=4)
SCHEDULE_I = Tag("schedi", name_bit=8, address_bit=8)
SCHEDULE_R = Tag("schedr", name_bit=16, address_bit=16)
META_ADDRESS = Tag("meta_address", address_bit=32)
E_POSTCARD = Tag("e_postcard", name_bit=32, address_bit=64)
REVOCATIONS = Tag("revocations", name_bit=64, address_bit=128)
