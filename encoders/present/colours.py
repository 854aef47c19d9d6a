"""One colour per encoder family, everywhere: Okabe and Ito's hues, at strengths that suit light and dark."""

FAMILY_COLOURS = {
    "order": "#2F86D0",
    "flags": "#E09400",
    "statistics": "#009E73",
    "learned": "#CC79A7",
    "text": "#D55E00",
    "mix": "#8E6BD8",
    "own": "#C2255C",
    "baseline": "#8A8F98",
}
ACCENT, MUTED = "#5B63E6", "#8A8F98"
INK = "currentColor"  # text takes the colour of the page around it
NEGATIVE, POSITIVE = "#E8913A", "#4C9BE0"
