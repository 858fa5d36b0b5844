from decimal import Decimal


def major_units(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def in_cents(amount: str | Decimal) -> int:
    return int(Decimal(amount) * 100)
