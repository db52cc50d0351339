"""The ways in which people write a number, or the lack of one.

The patterns mean the same to Python's `re`, for single cells, and to Arrow's RE2, for columns.
"""

import re

MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "..", "...", "?", "na", "n/a", "n.a.", "nan", "-nan", "<na>"}
    | {"null", "none", "nil", "missing", "\\n", "(blank)", "(null)"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)

SPACES = " \u00a0\u2009\u202f"
MINUS_SIGNS = "\u2212\u2013\uff0d"
# Marks that can only group thousands, whichever the decimal mark is.
GROUPING = SPACES + "'\u2019"
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł)"
_UNIT = rf"(?:[%‰]|°[CF]?|[{SPACES}][A-Za-zµμΩ][A-Za-z/²³]{{0,5}}|[kmµμ]g|[kcmµμn]m|m[lLs])"
_GAP = f"[{SPACES}]*"
_SIGN = f"[-+{MINUS_SIGNS}]?"

# A number with all that may stand around it. A bracket is the accountant's minus sign.
DRESSED_NUMBER = (
    rf"^'?(?P<before>\(?{_SIGN})(?P<prefix>{CURRENCY}?){_GAP}(?P<inside>\(?{_SIGN})"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{GROUPING}]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<behind>-?){_GAP}(?P<suffix>(?:{CURRENCY}|{_UNIT})?)(?P<after>\)?)$"
)
INFINITY = f"^{_SIGN}(?:[iI]nf|INF|[iI]nfinity|∞)$"


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def digits_pattern(decimal: str) -> str:
    """Digits that are well formed under a decimal mark, grouped in threes, in lakhs, or not."""
    group = f"[{other_mark(decimal)}{GROUPING}]"
    threes = f"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    whole = f"(?:[0-9]+|{threes}|{lakhs})"
    return f"^(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_DRESSED = re.compile(DRESSED_NUMBER)
_INFINITY = re.compile(INFINITY)
_DIGITS = re.compile(f"{digits_pattern('.')}|{digits_pattern(',')}")


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    parts = _DRESSED.match(cell.strip())
    return bool(_DIGITS.match(parts["digits"]) if parts else _INFINITY.match(cell.strip()))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)
