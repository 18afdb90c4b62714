//! Words and numbers as they appear in sentences, shared by every layer.

use std::borrow::Cow;

use textwrap::core::{Word, break_words};
use textwrap::{WordSeparator, wrap_algorithms::wrap_first_fit};
use unicode_width::UnicodeWidthStr;

/// The one sanitiser for displayed text: characters that would drive a terminal or reorder
/// a line become visible ASCII marks, such as `^[` and `<U+202E>`.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if c.is_ascii_control() {
            shown.push('^');
            shown.push(char::from(c as u8 ^ 0x40));
        } else if is_hidden(c) {
            shown.push_str(&format!("<U+{:04X}>", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Whether a character would drive a terminal or reorder a line.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// One or more [`visible`] lines of at most `width` terminal cells. It breaks at spaces, and inside
/// a word only when that is wider than a line.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    lines_of(text, width, width)
}

/// Like [`wrap`], but a long word, such as a path that someone may copy, overruns its line.
pub(crate) fn wrap_whole_words(text: &str, width: usize) -> Vec<String> {
    lines_of(text, width, usize::MAX)
}

fn lines_of(text: &str, width: usize, widest_word: usize) -> Vec<String> {
    let text = visible(text);
    // `textwrap::wrap` measures by characters, and so misses that an emoji's selector widens it.
    let words = WordSeparator::AsciiSpace.find_words(&text);
    let words =
        break_words(words.map(|word| Word { width: word.word.width(), ..word }), widest_word);
    let join = |line: &[Word]| line.iter().flat_map(|w| [w.word, w.whitespace]).collect::<String>();
    let lines = wrap_first_fit(&words, &[width as f64]);
    lines.into_iter().map(|line| join(line).trim_end().to_owned()).collect()
}

/// How LaTeX writes a character that it would otherwise obey, or print as another.
pub(crate) fn latex_symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '#' => r"\#",
        '$' => r"\$",
        '%' => r"\%",
        '&' => r"\&",
        '_' => r"\_",
        '{' => r"\{",
        '}' => r"\}",
        '\\' => r"\textbackslash{}",
        '^' => r"\textasciicircum{}",
        '~' => r"\textasciitilde{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        _ => return None,
    })
}

/// With a capital first letter, if that is a Latin one.
pub(crate) fn capitalised(words: &str) -> String {
    let mut words = words.to_owned();
    words.get_mut(..1).map(str::make_ascii_uppercase);
    words
}

/// A typed name without the spaces and the double quotes or backticks around it.
pub(crate) fn unquoted(word: &str) -> &str {
    let word = word.trim();
    ['"', '`'].iter().find_map(|&q| word.strip_prefix(q)?.strip_suffix(q)).unwrap_or(word)
}

/// The names in `a, b, "c, d"`. Backticks quote too, and a quote inside a name is part of it.
pub(crate) fn names(list: &str) -> Vec<String> {
    let (mut open, mut at_start) = (None, true);
    let between = move |c: char| {
        if open.take_if(|quote| *quote == c).is_none() && at_start && matches!(c, '"' | '`') {
            open = Some(c);
        }
        let ends = c == ',' && open.is_none();
        at_start = ends || at_start && c == ' ';
        ends
    };
    let names = list.split(between).map(unquoted);
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// A name as [`names`] and [`unquoted`] read it back.
pub(crate) fn quoted_name(name: &str) -> String {
    if name.contains(',') { format!("`{name}`") } else { name.to_owned() }
}

/// The characters of a formula that are outside every bracket and backtick, with their places. Inside brackets,
/// quotes hide a bracket too. A closing bracket that nothing opened is outside.
pub(crate) fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> + '_ {
    let (mut depth, mut quote) = (0_usize, None);
    text.char_indices().filter(move |&(_, c)| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != c),
            (None, '`') => quote = Some(c),
            (None, '"' | '\'') if depth > 0 => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') if depth > 0 => depth -= 1,
            (None, _) => return depth == 0,
        }
        false
    })
}

/// The trimmed pieces between those of the `mark`s that are [`outermost`].
pub(crate) fn split_outermost(text: &str, mark: char) -> Vec<&str> {
    let ends = outermost(text).filter(|it| it.1 == mark).map(|it| it.0).chain([text.len()]);
    let piece = |start: &mut usize, end: usize| {
        Some(text[std::mem::replace(start, end + mark.len_utf8())..end].trim())
    };
    ends.scan(0, piece).collect()
}

/// The start of a cell's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// "a", "a and b", "a, b and c".
pub(crate) fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items: Vec<S> = items.into_iter().collect();
    let names: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// A [`list`] of all of a few names, or of the first few and a count of the others.
pub(crate) fn brief_list<S: AsRef<str>>(names: &[S]) -> String {
    first_of(names, 4)
}

/// A [`list`] of so many names and a count of the others, unless that would be of one.
pub(crate) fn first_of<S: AsRef<str>>(names: &[S], shown: usize) -> String {
    let shown = if names.len() > shown + 1 { shown } else { names.len() };
    let others = (shown < names.len()).then(|| format!("{} others", names.len() - shown));
    list(names[..shown].iter().map(|name| name.as_ref().to_owned()).chain(others))
}

/// A count with thousands marks. A small fractional count keeps its digits.
pub(crate) fn count(n: f64) -> String {
    if n < 100.0 && (n - n.round()).abs() > 1e-9 {
        return number(n);
    }
    let digits = fixed(n, 0);
    let mut marked = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            marked.push(',');
        }
        marked.push(digit);
    }
    marked
}

/// "1 row", "1,226 rows". For nouns whose plural adds an s.
pub(crate) fn counted(n: f64, noun: &str) -> String {
    format!("{} {noun}{}", count(n), if n == 1.0 { "" } else { "s" })
}

/// Four significant digits, for a number inside a sentence or a table.
pub(crate) fn number(x: f64) -> String {
    significant(x, 4)
}

/// The same with no zeros that only pad it, for a value of the data such as a time.
pub(crate) fn unpadded(x: f64) -> String {
    number(x).parse::<f64>().unwrap_or(x).to_string()
}

/// `x` to so many significant digits; whole numbers below a billion are never rounded further.
pub(crate) fn significant(x: f64, digits: usize) -> String {
    if x == 0.0 {
        return "0".to_owned();
    }
    if !x.is_finite() {
        return x.to_string();
    }
    let magnitude = x.abs().log10().floor() as i32;
    if !(-4..9).contains(&magnitude) {
        return format!("{x:.*e}", digits.saturating_sub(1));
    }
    let decimals = (digits as i32 - 1 - magnitude).max(0) as usize;
    format!("{x:.decimals$}")
}

/// `x` to so many decimals. What rounds to zero has no sign.
pub(crate) fn fixed(x: f64, decimals: usize) -> String {
    let written = format!("{x:.decimals$}");
    let size = written.trim_start_matches('-');
    if size.chars().all(|c| matches!(c, '0' | '.')) { size.to_owned() } else { written }
}

/// `x` to the decimal place that shows `se` to three digits, so that a column of estimates lines up.
pub(crate) fn to_precision(x: f64, se: f64) -> String {
    let decimals = 2.0 - se.log10().floor();
    if (-8.0..=8.0).contains(&decimals) && x.abs() < 1e12 {
        fixed(x, decimals.max(0.0) as usize)
    } else {
        number(x)
    }
}

/// Two significant digits, and no false precision in the far tail.
pub(crate) fn p_value(p: f64) -> String {
    if p < 0.0001 { "<0.0001".to_owned() } else { significant(p, 2) }
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// "; did you mean x?" or nothing, to end an error about an unknown name.
pub(crate) fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map_or_else(String::new, |near| format!("; did you mean {near}?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_marks() {
        assert_eq!(visible("a\x1b[2J\u{202E}\x7f\u{9b}"), "a^[[2J<U+202E>^?<U+009B>");
        assert_eq!(visible("Größe 体重"), "Größe 体重");
    }

    #[test]
    fn wrapping_keeps_every_word() {
        assert_eq!(wrap("one two-way three", 7), ["one", "two-way", "three"]);
        assert_eq!(wrap("体重指数 x", 5), ["体重", "指数", "x"]);
        assert_eq!(wrap("a\x1b \u{2764}\u{FE0F}", 5), ["a^[", "\u{2764}\u{FE0F}"]);
        assert_eq!(wrap("", 5), [""]);
        assert_eq!(wrap_whole_words("in a/long/path now", 5), ["in", "a/long/path", "now"]);
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(counted(1_234_567.0, "row"), "1,234,567 rows");
        assert_eq!(count(0.25), "0.2500");
        assert_eq!(number(41.875_519), "41.88");
        assert_eq!(number(-0.000_001_234_56), "-1.235e-6");
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([-0.04, -0.0, -0.06].map(|x| fixed(x, 1)), ["0.0", "0.0", "-0.1"]);
        assert_eq!([to_precision(-0.001, 2.0), count(-0.0)], ["0.00", "0"]);
    }
}
