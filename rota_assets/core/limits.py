"""The stated limits on input, each set well above real use."""

MAX_FILE_BYTES = 16 * 2**20
MAX_SPEC_BYTES = 2**20
MAX_STAFF = 1000
MAX_DAYS = 731
MAX_HISTORY_DAYS = 366
MAX_SHIFTS = 64
MAX_PERIODS = 64
MAX_FILTERS = 64  # premiums, and one person's `unavailable_shifts`
MAX_AGENCIES = 64
MAX_CELLS = 2_500_000  # staff × days × shifts
MAX_RULE_DAYS = 10**8  # days × the people whom each rule binds, over all rules
MAX_MONEY = 10**9
MAX_COST = 10**18  # of a stored roster, whose column has 64 bits
MAX_MINUTES = 10**7
MAX_PERCENT = 1000
MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 4000
MAX_TASKS = 10**8  # in one split
MAX_GRID_CELLS = 2_000_000  # over all sheets
MAX_WORKBOOK_BYTES = 64 * 2**20  # decompressed

MAX_EPISODE_BYTES = 8 * 2**20
MAX_ANSWER_CHARACTERS = 2**20  # only this much of the end of a single-turn reply is searched
MAX_EPISODE_DEPTH = 64
MAX_ROSTER_ENTRIES = 1_000_000
MAX_NOTICES = 100_000
