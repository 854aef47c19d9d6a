"""The scales that are known by their words. Levels arrive here in lower case, with spaces for punctuation."""

import re


def _steps(scale: str) -> dict[str, int]:
    """Return each spelling's rank, from "lowest < next|its other spelling < highest"."""
    return {word: rank for rank, step in enumerate(scale.split(" < ")) for word in step.split("|")}


def calendar_steps(names: tuple[str, ...]) -> dict[str, int]:
    return {name[:length].lower(): rank for rank, name in enumerate(names) for length in (3, 4, 5, len(name))}


# These measure how much there is of something, so "none" can stand below their lowest step.
AMOUNT_SCALES = {
    "a low-to-high scale": _steps(
        "very low|vlow|lowest|minimal < low|lo|mild|minor|slight|light|gentle|weak < medium low|lower middle < "
        "med|medium|mid|middle|mod|moderate|normal|average < medium high|upper middle < "
        "high|hi|major|severe|heavy|strong < very high|vhigh|highest|very severe < critical|extreme|urgent"
    ),
    "a quality scale": _steps(
        "worst < terrible|awful|very bad|very poor < bad|poor|po|unacc|unacceptable < below average < fair|fa < "
        "ok|okay|average|ta|acc|acceptable|satisfactory < above average < good|gd < very good|vgood|better < "
        "great|premium < excellent|ex|ideal < outstanding|perfect|best"
    ),
    "a scale of how much": _steps(
        "not at all < very little|hardly|barely < not much|not very|not too|not so|not really < "
        "a little|little|a bit|a little bit|slightly|a few|few < some|somewhat < moderately|fairly|a moderate amount < "
        "quite|quite a bit|quite a lot|mostly < much|many|a lot|lots|very < very much|a great deal < "
        "extremely|completely"
    ),
    "a frequency scale": _steps(
        "never < almost never|hardly ever|very rarely < rarely|rare|seldom < occasionally|occasional < "
        "sometimes|some of the time < regularly|regular < often|frequently|frequent < "
        "usually|very often|very frequently|most of the time < almost always < always|all of the time|all the time"
    ),
    "a scale of sizes": _steps(
        "xxs < xs|extra small|very small|tiny < s|small < m|med|medium < l|large|big < "
        "xl|extra large|very large|huge < xxl|2xl < xxxl|3xl"
    ),
    "a scale of seniority": _steps(
        "intern|novice < beginner|entry|junior|basic < intermediate|mid < advanced|senior < "
        "expert|lead < master|principal"
    ),
    "a scale of tiers": _steps("bronze < silver < gold < platinum < diamond"),
}
OTHER_SCALES = {
    "a scale of temperature": _steps("freezing < cold < cool < mild < warm < hot < very hot|boiling"),
    "a ranking": _steps("first|1st < second|2nd < third|3rd < fourth|4th < fifth|5th"),
}

# Each has a bad and a good end, which adverbs stretch: "strongly disagree", "somewhat agree".
TWO_SIDED_SCALES = {
    "an agreement scale": ("disagree", "agree"),
    "a satisfaction scale": ("dissatisfied|unsatisfied", "satisfied"),
    "a likelihood scale": ("unlikely", "likely"),
    "a sentiment scale": ("negative", "positive"),
    "a scale of support": ("oppose", "support|favor|favour"),
    "a scale of change": ("worse", "better"),
    "a scale of ease": ("difficult|hard", "easy"),
}
_STRENGTH = {"slightly": 1, "a little": 1, "somewhat": 2, "fairly": 2, "moderately": 2, "": 3}
_STRENGTH |= {"very": 4, "strongly": 4, "much": 4, "extremely": 5, "completely": 5, "totally": 5}


def two_sided_rank(level: str, bad: str, good: str) -> int | None:
    if re.fullmatch(rf"neutral|undecided|(about the )?same|no change|neither( ({bad}|{good}) n?or \w+)?", level):
        return 0
    for sign, end in ((-1, bad), (1, good)):
        if found := re.fullmatch(rf"(?:(.+) )?(?:{end})(?: (.+))?", level):
            strength = _STRENGTH.get(found[1] or found[2] or "")
            return sign * strength if strength else None
    return None


_SCHOOLING = _steps(
    "illiterate|preschool < basic 4y|1st 4th < basic 6y|5th 6th|primary|elementary < 7th 8th|middle|junior high < "
    "basic 9y|9th|lower secondary < 10th < 11th < 12th < high|highschool|hs|ged|secondary|upper secondary < "
    "professional course|assoc voc|vocational|trade < assoc acdm|associate < college < "
    "bachelor|undergraduate|university|tertiary|bsc|ba < master|graduate|postgraduate|advanced|msc|mba < "
    "prof|professional < doctorate|doctoral|doctor|phd"
)
# Beside a stage these words add nothing: "high school graduate" is "high school".
_SCHOOLING_FILLER = {"school", "degree", "diploma", "education", "graduate", "grad", "grade", "completed", "a"}


def schooling_rank(level: str) -> float | None:
    """Return the rank of a stage of schooling. An unfinished one, such as "some college", comes just below."""
    unfinished = re.match(r"(less than|below|some|incomplete|<) ", level)
    first_named = re.split(r" or |/|\(", level[unfinished.end() :] if unfinished else level)[0]
    first, *rest = re.sub(r"'s\b|(?<=r|e)s\b", "", first_named).split() or [""]
    stage = " ".join([first, *(word for word in rest if word not in _SCHOOLING_FILLER)])
    # Alone, these are everyday words that say nothing of school.
    if stage not in _SCHOOLING or level in {"high", "middle", "advanced", "trade", "professional"}:
        return None
    if not unfinished:
        return _SCHOOLING[stage]
    if unfinished[1] in {"some", "incomplete"} and stage in {"college", "university"}:
        return _SCHOOLING["high"] + 0.5  # below the degrees that take two years
    return _SCHOOLING[stage] - (0.25 if unfinished[1] in {"some", "incomplete"} else 0.5)
