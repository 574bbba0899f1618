"""Users' text as LaTeX that pdflatex sets with no package."""

import re
import unicodedata

from tundish.report.journal.layout import MARKS, pieces


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return name.title() if letter.isupper() else name


_COMMANDS = """
    ≤ leq  ≥ geq  ⩽ leq  ⩾ geq  ≈ approx  ≠ neq  ≡ equiv  ∼ sim  ≃ simeq  ≅ cong  ∝ propto  ≪ ll  ≫ gg
    ± pm  ∓ mp  × times  ÷ div  · cdot  ⋅ cdot  ∙ cdot  • bullet  ∗ ast  ∘ circ  ⊗ otimes  ⊕ oplus  ⊙ odot
    √ surd  ∞ infty  ∂ partial  ∇ nabla  ∆ Delta  ∑ Sigma  ∏ Pi  ∫ int  ∮ oint  ∅ emptyset  ⌀ oslash
    → rightarrow  ← leftarrow  ↔ leftrightarrow  ↑ uparrow  ↓ downarrow  ⇒ Rightarrow  ⇔ Leftrightarrow
    ⇌ rightleftharpoons  ∥ parallel  ‖ parallel  ⊥ perp  ⟂ perp  ∠ angle  △ triangle  ∈ in  ∩ cap  ∪ cup
    ⟨ langle  ⟩ rangle  〈 langle  〉 rangle  ℓ ell  ℏ hbar  ħ hbar  ✓ surd  ★ star  ⋯ cdots
    µ mu  ς varsigma  ϑ vartheta  ϕ phi  ϵ epsilon  ϱ varrho  ϖ varpi
""".split()  # noqa: SIM905
_MATHS = {
    **{sign: "\\" + name for sign, name in zip(_COMMANDS[::2], _COMMANDS[1::2], strict=True)},
    **{letter: "\\" + _greek(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"},
    **{"ε": r"\varepsilon", "−": "-", "°": r"^\circ", "˚": r"^\circ", "′": "'", "″": "''", "‴": "'" * 3},
}
_TEXT = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ these would be read as its options
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο⁄∕‐‑‒", "ABEZHIKMNOPTXo//---", strict=True)),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "‰": r"\textperthousand{}",
}
# By combining mark, its accent in text and in mathematics. They go by code, since alone they are illegible.
_ACCENTS = {
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0305": ("=", "overline"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"),
    "\u030c": ("v", "check"),
    "\u0332": ("b", "underline"),
    "\u20d1": ("", "vec"),
    "\u20d7": ("", "vec"),
}


def _as_maths(letter: str) -> str:
    return _MATHS.get(letter) or rf"\mbox{{{_letter(letter)}}}"


def _letter(letter: str) -> str:
    """With any marks on it. What is not known is left to the engine."""
    if letter in _TEXT or letter in _MATHS:
        return _TEXT.get(letter) or f"${_MATHS[letter]}$"
    if len(letter) == 1 and letter <= "ÿ" and letter not in "¹²³":
        return letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if marks and all(mark in _ACCENTS for mark in marks):
        if base.isascii() and base.isalpha() and len(marks) == 1 and (accent := _ACCENTS[marks[0]][0]):
            return rf"\{accent}{{{base}}}"
        accented = _as_maths(base)
        for mark in marks:
            accented = rf"\{_ACCENTS[mark][1]}{{{accented}}}"
        return f"${accented}$"
    if marks or (plain := unicodedata.normalize("NFKC", letter)) == letter:
        return letter
    if place := {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(letter).split()[0]):
        small = _MATHS.get(plain) or (rf"\mathrm{{{plain}}}" if plain.isalpha() else plain)
        return f"${place}{{{small}}}$"
    return _letters(plain)  # such as ℃, ⅓ or ㎛


def _letters(text: str) -> str:
    return "".join(map(_letter, re.findall(f"[^{MARKS}][{MARKS}]*", text)))


def latex_text(text: str) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"[\0-\x1f\x7f\u200b]", " ", text))
    return " ".join(r"\allowbreak{}".join(map(_letters, pieces(word))) for word in text.split())
