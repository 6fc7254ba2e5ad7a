"""Which words belong to one country's spelling only. The pairs come from the breame package."""

from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS  # type: ignore[import-untyped]

# breame pairs these with another spelling, but they are right in both countries, at least in one sense:
# a computer program, a parking meter, to license, a dialogue.
_SHARED = set(
    """
    accoutrements aesthete aesthetes aesthetic aesthetically aesthetics aging almanac almanacs analog
    analogue analogues analyses archaeological archaeologically archaeologist archaeologists archaeology
    artifact artifacts axe balk balked balking balks banister banisters battleaxe bevies bevy biased biasing
    bingeing binging bougainvillea bougainvilleas buses busing bussing caesarean caesareans caliper calipers
    cancellation cancellations catalogue catalogued catalogues cataloguing catalyses centigram centigrams
    check checks chimera chimeras connection connections crenellated curb curbs dialog dialogs dialogue
    dialogues disc discs disk disks draft drafts draftsman draftsmen encyclopedia encyclopedias encyclopedic
    epaulette epaulettes epilogue epilogues fetal fetid fetus fetuses filet filets fillet filleted filleting
    fillets filter filters flautist flautists gases gauge gauged gauges gauging glamour gluing gram grams
    griffin griffins groin groins gypsies homeopath homeopathic homeopaths homeopathy inflection inflections
    install installs jail jailbird jailbirds jailbreak jailbreaks jailed jailer jailers jailing jails
    judgement judgment kilogram kilograms license licensed licenses licensing likable likeable louvre
    medieval meter meters micrometer micrometers milligram milligrams minibuses misspelled monologue
    monologues omelette omelettes paralyses pharmacopoeia pharmacopoeias phony pizzazz pouf poufs practice
    practices presidium presidiums primeval program programs prologue prologues pummel sheik sheikh siphon
    siphoned siphoning siphons story stories sulfate sulfates sulfide sulfides sulfur sulfurous technicolor
    tire tires ton tonne tonnes tons tranquillity tranquilly travelogue travelogues wagon wagons woolly
    worshipped worshipper worshipping yogurt yogurts
    """.split()  # noqa: SIM905
)
_NOT_IN_BREAME = {
    "cheque": "check",
    "cheques": "checks",
    "enrolment": "enrollment",
    "equalled": "equaled",
    "fuelled": "fueled",
    "gaol": "jail",
    "kerb": "curb",
    "skilful": "skillful",
    "storey": "story",
    "totalled": "totaled",
    "totalling": "totaling",
    "wilful": "willful",
}
_NEWER_VERBS = ("anonymise", "incentivise", "monetise", "tokenise")


def _pairs() -> dict[str, str]:
    """{British: American}, with every form of each -ise verb: breame has "authorise" but not its noun."""
    pairs: dict[str, str] = {**BRITISH_ENGLISH_SPELLINGS, **_NOT_IN_BREAME}
    verbs = [british for british, american in pairs.items() if american == british[:-3] + "ize"]
    for verb in (*verbs, *_NEWER_VERBS):
        for ending in ("e", "ed", "es", "ing", "able", "ation", "ations", "ational"):
            pairs.setdefault(f"{verb[:-2]}s{ending}", f"{verb[:-2]}z{ending}")
    return pairs


_PAIRS = _pairs()
# For each spelling, {wrong word: right word}.
CORRECTIONS = {
    "british": {
        american: british for british, american in reversed(_PAIRS.items()) if american not in _SHARED
    },
    "american": {british: american for british, american in _PAIRS.items() if british not in _SHARED},
}
