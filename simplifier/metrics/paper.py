"""The counts that Moramarco et al. (AMIA 2021) published, for 1,000 sentences and seven judgements of each."""

PAPER_COUNTS = {
    system: dict(zip("SFENU", counts, strict=True))
    for system, counts in {
        "Human": (1730, 273, 904, 40, 4053),
        "n-gram": (1452, 1004, 1732, 110, 2702),
        "GPT-1": (1404, 747, 1736, 117, 2996),
        "GPT-2": (1372, 1077, 1661, 118, 2772),
        "NTS": (587, 855, 1022, 98, 4438),
        "ClinicalNTS": (1483, 1597, 404, 93, 3423),
        "PhraseTable": (2425, 2759, 269, 98, 1449),
    }.items()
}
