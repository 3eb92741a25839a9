"""The little that we spell out about English: function words, abbreviations, plurals and spellings."""

import re

FUNCTION_WORDS = frozenset(
    """
    & a about above according across after again against all almost along already also although always am among an and
    another any anybody anyone anything are around as at be because been before behind being below besides between both
    but by can cannot could despite did do does doing during e.g. each either else etc even ever every everybody
    everyone everything few for from furthermore had has have having he hence her here hers herself him himself his how
    however i i.e. if in including instead into is it its itself just many may me meanwhile might more moreover most
    much must my myself neither never nevertheless no nobody nor not nothing now of often on once only onto or other
    others our ours ourselves over per perhaps quite rather really said says several shall she should since so some
    somebody someone something sometimes such than that the their theirs them themselves then there thereby therefore
    these they this those though through throughout thus to today too toward towards under unless until upon us usually
    versus very via vs was we were what whatever when where whereas whether which while who whom whose why will with
    within without would yesterday yet you your yours yourself
    """.split()
)
# In exactly these spellings they are names: Theresa May, Will Smith, the WHO, a CAN bus.
NAMES_LIKE_FUNCTION_WORDS = frozenset("AM CAN IT May Said US WHO Will".split())
CONTRACTIONS = ("n't", "'d", "'ll", "'m", "'re", "'ve")
# The only function words that a term holds inside it. With any other, a run of words is a piece of a clause.
LINKING_WORDS = frozenset("& a against and as at by for from in into of on or over per the to versus vs with".split())
# A phrase may start with one of these: "no hot water".
NEGATORS = frozenset("never no not without".split())
# One of these verbs keeps one of these particles: "log in".
PARTICLE_VERBS = frozenset(
    """
    add back boot break built buy call carry cash check clock cut dial drop fill hand hang join kick lock log move opt
    pick plug pop power set shut sign sit start switch time top trade try tune turn walk zoom
    """.split()
)
PARTICLES = frozenset("down in off on out over up".split())

# In capitals and by themselves, these are not the everyday word: AIDS is not "aids".
ACRONYMS_LIKE_WORDS = frozenset(
    """
    ACE ACID ACT ADD AIDS AIM AM ARM ART BASIC BEAM BIOS CAD CAN CAP CARE CAST CAT CHIP CHIPS COBRA COP CORE CRISP DARE
    DASH DOT EAR FACT FAST FAT FIRE GAP GAS GATE ICE IDEA IT LAMP LED LIME MAC MAD MAP MARS MASH MASS MINT MOM NEST
    NICE NOW OAK OSCAR PACE PAD PAN PEN PEP PET PIN PIP POP PREP RAID RAM RAP REACH REST RICE SAD SAFE SALT SAP SAT
    SEAL SEALS SHAPE SIP SMART SNAP SOAP SOLID SPA STAR START STEAM STEM SWAT SWIFT TED TIPS TOP US VAT WASH WASP WHO
    WIPO ZIP
    """.split()
)
# News agencies put these, with a hyphen, in front of a headline.
WIRE_LABELS = """
    ADVISORY ANALYSIS BREAKING BREAKINGVIEWS BRIEF BUZZ COLUMN COMMENTARY CORRECTED CORRECTION DIGEST EXCLUSIVE
    EXPLAINER FACTBOX FEATURE FLASH FOCUS FOREX GRAINS GRAPHIC HIGHLIGHTS INSIGHT INTERVIEW MARKETS METALS NEWSMAKER
    OBITUARY OPINION POLL PRECIOUS PREVIEW PROFILE REFILE REPORT REVIEW ROUNDUP RPT SNAPSHOT STOCKS TABLE TIMELINE
    TREASURIES UPDATE URGENT WRAPUP
    """.split()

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
    acoustics alias analytics arms atlas bias canvas ceramics chaos customs diabetes dynamics economics electronics
    ethics genetics genomics goods graphics https kinetics lens linguistics logistics mars mathematics means mechanics
    news optics physics politics robotics semantics series species statistics thermodynamics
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
    abuse ache avalanche brownie cache calorie cookie excuse fuse genie headache hoodie misuse movie muse niche prairie
    quiche refuse rookie selfie smoothie tranche veggie zombie
    """.split()
)
PLURAL_IN_ES = re.compile(r"(?:ss|sh|ch|x|zz|[^aeiou]us)es$")
SINGULAR_IN_S = re.compile(r"(?:ss|[sx]is|itis|ous)$")

SPELLINGS = [
    (re.compile(british), american)
    for british, american in (
        (r"(arb|ard|arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|hon|hum|lab|neighb|od|parl|rig|rum|sav|savi"
         r"|splend|tum|val|vap|vig)our", r"\1or"),
        (r"(?<=\w{3})([iy])s(?=(?:e|ed|er|ing|able|ation|ational)$)", r"\1z"),
        (r"(calib|cent|fib|lit|lust|meag|met|sab|somb|spect|theat)re(?=$|glas|piece|line)", r"\1er"),
        (r"(an|c|f|gyn|h|isch|k|medi|orthop|p|pal|arch|glyc)ae(?=[cdmosv])", r"\1e"),
        (r"(^|^f|^c|rrh|pn|home|man)oe(?=soph|str|dem|t[aiu]|liac|a|opa)", r"\1e"),
        (r"(anal|catal|dial)ogue", r"\1og"),
        (r"(def|lic|off|pret)ence$", r"\1ense"),
        (r"(cance|channe|counse|fue|labe|leve|mode|signa|tota|trave|tunne)ll(?=ed|er|ing|or)", r"\1l"),
        (r"sulph", "sulf"),
    )
]  # fmt: skip
# This spares most words those rules.
MAY_BE_BRITISH = re.compile(
    r"our|[iy]s(?:e[dr]?$|ing$|abl|ati)|[bgt]re(?:$|[glp])|[ao]e|ogue|[cft]ence$|ell[eio]|all[ei]|lph"
)
OTHER_SPELLINGS = dict(
    pair.split(":")
    for pair in """
    acknowledgement:acknowledgment aeroplane:airplane ageing:aging aluminium:aluminum artefact:artifact
    centred:centered cosy:cozy doughnut:donut enrolment:enrollment fulfilment:fulfillment grey:gray
    instalment:installment jewellery:jewelry judgement:judgment kerb:curb manoeuvre:maneuver mould:mold
    moulding:molding moustache:mustache plough:plow programme:program pyjama:pajama sceptic:skeptic
    scepticism:skepticism tyre:tire woollen:woolen yoghurt:yogurt
    """.split()
)


def is_function_word(word: str) -> bool:
    """Whether `word` is one that a keyphrase neither starts nor ends with."""
    if word in NAMES_LIKE_FUNCTION_WORDS:
        return False
    lowered = word.lower().replace("’", "'")
    return lowered in FUNCTION_WORDS or lowered.endswith(CONTRACTIONS)


def fold(word: str) -> str:
    """What a word shares with its variants in case, number and spelling, and with no other word."""
    if len(word) == 3 and word[:2].isupper() and word[2] == "s":  # CDs, but not DNS or gas
        return word[:2].casefold()
    if word in ACRONYMS_LIKE_WORDS:  # an AIDS programme is no aid programme
        return word.casefold()
    word = word.casefold()
    if word.endswith("s") or word in IRREGULAR_PLURALS:
        word = _singular(word)
    if MAY_BE_BRITISH.search(word):
        for british, american in SPELLINGS:
            word = british.sub(american, word) if british.search(word) else word
    return OTHER_SPELLINGS.get(word, word)


def _singular(word: str) -> str:
    if word in IRREGULAR_PLURALS:
        word = IRREGULAR_PLURALS[word]
    elif word.endswith("es") and len(word) > 4 and word[:-1] not in SINGULARS_IN_E and word not in NOT_PLURALS:
        if word.endswith("ies"):
            return word[:-3] + "y"
        if PLURAL_IN_ES.search(word):
            word = word[:-2]
    # "virus" loses its "s" as "menus" does, which is harmless: "viruses" gets the same key.
    if len(word) > 3 and word.endswith("s") and word not in NOT_PLURALS and not SINGULAR_IN_S.search(word):
        return word[:-1]
    return word


def verb_forms(word: str) -> set[str]:
    """How a regular verb would be inflected. The forms that English lacks do no harm, as no text has them."""
    if len(word) < 3 or not word.isalpha():
        return set()
    stem = word.removesuffix("e")
    doubled = word + word[-1] if re.search("[^aeiou][aeiou][bdglmnprt]$", word) else stem
    stems = {doubled} if len(word) < 5 else {doubled, stem}  # car is not caring, but visit is visiting
    return {stem + ending for stem in stems for ending in ("ed", "ing")} | {re.sub("y$", "ied", word)}
