"""The little that we spell out about English: function words, abbreviations and plurals."""

import re

FUNCTION_WORDS = frozenset(
    """
    & a about above according across after again against all almost along already also although always am among an and
    another any anybody anyone anything are around as at be because been before behind being below besides between
    both but by can cannot could despite did do does doing during e.g. each either else etc even ever every everybody
    everyone everything few for from furthermore had has have having he hence her here hers herself him himself his
    how however i i.e. if in including instead into is it its itself just many may me meanwhile might more moreover
    most much must my myself neither never nevertheless no nobody nor not nothing now of often on once only onto or
    other others our ours ourselves per perhaps quite rather really said says several shall she should since so some
    somebody someone something sometimes such than that the their theirs them themselves then there thereby therefore
    these they this those though through throughout thus to today too toward towards under unless until upon us
    usually versus very via vs was we were what whatever when where whereas whether which while who whom whose why
    will with within without would yesterday yet you your yours yourself
    """.split()
)
# In exactly these spellings they are names: Theresa May, Will Smith, the WHO, a CAN bus.
NAMES_LIKE_FUNCTION_WORDS = frozenset("AM CAN IT May Said US WHO Will".split())
CONTRACTION = re.compile(r"(?:n't|'(?:d|ll|m|re|ve))$")

# A full stop after one of these ends no sentence.
ABBREVIATIONS = frozenset("Capt Col Dr Ft Gen Gov Lt Mr Mrs Ms Mt Prof Rep Rev Sen Sgt St v vs".split())
# A capital letter after one of these is a label ("Vitamin C."), not somebody's initial.
LETTERED_NOUNS = frozenset(
    "annex appendix class figure grade group hepatitis model option part phase plan section series table type "
    "vitamin war".split()
)

# What follows one of these is only half a name: "Madrid Fault" in "New Madrid Fault".
NAME_OPENERS = frozenset("East El Fort Lake Las Los Mount New North Port Saint San Santa South United West".split())

NOT_PLURALS = frozenset(
    """
    acoustics aids alias analytics arms atlas bias canvas ceramics chaos customs diabetes dynamics economics
    electronics ethics genetics genomics goods graphics https kinetics lens linguistics logistics mars mathematics
    means mechanics news optics physics politics robotics semantics series species statistics thermodynamics
    """.split()
)
IRREGULAR_PLURALS = dict(
    pair.split(":")
    for pair in """
    algae:alga aliases:alias analyses:analysis antennae:antenna appendices:appendix atlases:atlas automata:automaton
    bacteria:bacterium biases:bias buses:bus cacti:cactus calves:calf canvases:canvas children:child corpora:corpus
    crises:crisis criteria:criterion curricula:curriculum diagnoses:diagnosis echoes:echo embargoes:embargo feet:foot
    formulae:formula fungi:fungus gases:gas geese:goose halves:half heroes:hero hypotheses:hypothesis indices:index
    knives:knife larvae:larva leaves:leaf lenses:lens lives:life loaves:loaf loci:locus mangoes:mango matrices:matrix
    men:man mice:mouse mitochondria:mitochondrion mosquitoes:mosquito nuclei:nucleus phenomena:phenomenon
    potatoes:potato prostheses:prosthesis quizzes:quiz radii:radius shelves:shelf spectra:spectrum stimuli:stimulus
    syntheses:synthesis teeth:tooth theses:thesis thieves:thief tomatoes:tomato tornadoes:tornado torpedoes:torpedo
    vertices:vertex vetoes:veto volcanoes:volcano vortices:vortex wives:wife wolves:wolf women:woman
    """.split()
)
# Their plurals look like "studies", "churches" or "viruses", but only the "s" was added.
SINGULARS_IN_E = frozenset(
    """
    abuse ache avalanche brownie cache calorie cookie excuse fuse genie headache hoodie misuse movie muse niche
    prairie quiche refuse rookie selfie smoothie tranche veggie zombie
    """.split()
)
PLURAL_IN_ES = re.compile(r"(?:ss|sh|ch|x|zz|[^aeiou]us)es$")
SINGULAR_IN_S = re.compile(r"(?:ss|[sx]is|itis|ous)$")


def is_function_word(word: str) -> bool:
    """Whether `word` is one that a keyphrase neither starts nor ends with."""
    if word in NAMES_LIKE_FUNCTION_WORDS:
        return False
    lowered = word.lower().replace("’", "'")
    return lowered in FUNCTION_WORDS or bool(CONTRACTION.search(lowered))


def fold(word: str) -> str:
    """The key that a word shares with its variants in case and number, and with no other word. Never shown."""
    if word.isupper() and word in NAMES_LIKE_FUNCTION_WORDS:  # the US is not "us"
        return word
    if len(word) == 3 and word[:2].isupper() and word[2] == "s":  # CDs, but not DNS or gas
        return word[:2].casefold()
    word = word.casefold()
    if word in IRREGULAR_PLURALS:
        word = IRREGULAR_PLURALS[word]
    elif len(word) > 4 and word[:-1] not in SINGULARS_IN_E and word not in NOT_PLURALS:
        if word.endswith("ies"):
            return word[:-3] + "y"
        if PLURAL_IN_ES.search(word):
            word = word[:-2]
    # "virus" loses its "s" as "menus" does, which is harmless: "viruses" gets the same key.
    if len(word) > 3 and word.endswith("s") and word not in NOT_PLURALS and not SINGULAR_IN_S.search(word):
        return word[:-1]
    return word
