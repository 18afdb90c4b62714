//! Raw text as HTML and LaTeX take it, in a document and in its figures alike.

use crate::text::visible;

/// In LaTeX a word may break after so many characters.
const LONGEST_WORD: usize = 18;

/// For text and quoted attributes, in HTML and in XML.
pub(super) fn html(text: &str) -> String {
    let mut escaped = String::new();
    for c in visible(text).chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\u{FFFE}' | '\u{FFFF}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(super) fn latex(text: &str) -> String {
    let (mut escaped, mut word, mut last) = (String::new(), 0, ' ');
    for c in visible(text).chars() {
        word = if c == ' ' { 0 } else { word + 1 };
        if word > LONGEST_WORD {
            // The comment keeps source lines short, since TeX reads each into a fixed buffer.
            escaped += "\\allowbreak{}%\n";
            word = 1;
        }
        match c {
            _ if let Some(symbol) = crate::text::latex_symbol(c) => escaped += symbol,
            '`' => escaped += r"\textasciigrave{}",
            '\'' => escaped += r"\textquotesingle{}",
            '"' => escaped += r"\textquotedbl{}",
            // These would be read as an argument of the command before, or join in a ligature.
            '[' | ']' | '*' => escaped.extend(['{', c, '}']),
            '-' | ',' if last == c => escaped.extend(['{', '}', c]),
            _ if c.is_ascii() => escaped.push(c),
            _ => escaped += &beyond_ascii(c),
        }
        last = c;
    }
    escaped
}

pub(super) fn beyond_ascii(c: char) -> String {
    match maths_symbol(c) {
        Some(symbol) => format!("\\ensuremath{{{symbol}}}"),
        None => format!("\\lacunachar{{{:04X}}}{{{c}}}", u32::from(c)),
    }
}

/// Greek letters and signs that the text fonts lack.
pub(super) fn maths_symbol(c: char) -> Option<&'static str> {
    const CHARACTERS: &str = "−→←↔≤≥≠≈αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ";
    const COMMANDS: &str = r"- \rightarrow \leftarrow \leftrightarrow \le \ge \ne \approx
        \alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o
        \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega
        \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega";
    COMMANDS.split_whitespace().nth(CHARACTERS.chars().position(|known| known == c)?)
}

/// A formatted number with a true minus sign, and with none on a zero.
pub(super) fn with_minus(number: &str) -> String {
    match number.strip_prefix('-') {
        Some(size) if size.parse() == Ok(0.0) => size.to_owned(),
        Some(size) => format!("−{size}"),
        None => number.to_owned(),
    }
}
