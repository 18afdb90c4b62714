//! The words of graph text: names, arrows and punctuation, each with its place.

use derive_more::From;

use crate::notice::{Refusal, require};

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextPlace {
    pub line: usize,
    pub column: usize,
}

/// What is wrong with graph text, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError {
    /// Absent when the fault lies with the text as a whole.
    pub place: Option<TextPlace>,
    pub cause: TextFault,
}

#[derive(Clone, Debug, PartialEq, Eq, From)]
pub enum TextFault {
    #[from(String, &str)]
    Syntax(String),
    #[from]
    Illegal(Refusal),
}

impl TextPlace {
    pub(super) fn error(self, cause: impl Into<TextFault>) -> TextError {
        TextError { place: Some(self), cause: cause.into() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrow {
    Right,
    Left,
    Both,
}

/// dagitty's other edges, which belong to classes of graphs rather than to one graph.
const REFUSED_EDGES: [(&str, &str); 6] = [
    ("<-@", "partly directed"),
    ("@->", "partly directed"),
    ("@-@", "non-directed"),
    ("@--", "partly undirected"),
    ("--@", "partly undirected"),
    ("--", "undirected"),
];

/// Always rests on the start of a word, or at the end.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    rest: &'a str,
    place: TextPlace,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let rest = text.trim_start_matches('\u{FEFF}');
        let mut scanner = Self { rest, place: TextPlace { line: 1, column: 1 } };
        scanner.skip_blanks();
        scanner
    }

    pub(crate) fn place(&self) -> TextPlace {
        self.place
    }

    /// How many bytes are still to come.
    pub(crate) fn left(&self) -> usize {
        self.rest.len()
    }

    pub(crate) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(crate) fn eat(&mut self, word: &str) -> bool {
        let found = self.rest.starts_with(word);
        if found {
            self.advance(word.len());
            self.skip_blanks();
        }
        found
    }

    pub(crate) fn expected(&self, what: &str) -> TextError {
        self.place.error(match self.peek() {
            None => format!("expected {what}, but the text ends"),
            Some(found @ ('\'' | '`' | '“' | '”' | '‘' | '’')) => {
                format!("expected {what}, found {found}; quote names with plain double quotes")
            }
            Some(found) => format!("expected {what}, found {found}"),
        })
    }

    pub(crate) fn arrow(&mut self) -> Result<Option<Arrow>, TextError> {
        if let Some((edge, kind)) =
            REFUSED_EDGES.iter().find(|(edge, _)| self.rest.starts_with(edge))
        {
            let cause = format!("{kind} edges ({edge}) are not supported; use ->, <- or <->");
            return Err(self.place.error(cause));
        }
        let arrows = [("<->", Arrow::Both), ("->", Arrow::Right), ("<-", Arrow::Left)];
        Ok(arrows.into_iter().find(|(word, _)| self.eat(word)).map(|(_, arrow)| arrow))
    }

    /// An unquoted name, if one comes next. It may begin with a hyphen but holds no other.
    pub(crate) fn bare_name(&mut self) -> Result<Option<&'a str>, TextError> {
        let place = self.place;
        let start = usize::from(self.rest.starts_with('-'));
        let end =
            self.rest[start..].find(|c| !is_name_char(c)).map_or(self.rest.len(), |n| n + start);
        if end == start {
            return Ok(None);
        }
        let name = self.advance(end);
        if self.rest.strip_prefix('-').is_some_and(|after| after.starts_with(is_name_char)) {
            return Err(
                place.error("a name with a hyphen needs double quotes, and an edge needs ->")
            );
        }
        self.skip_blanks();
        Ok(Some(name))
    }

    pub(crate) fn name(&mut self, what: &str) -> Result<String, TextError> {
        if self.peek() == Some('"') {
            return self.quoted();
        }
        self.bare_name()?.map(str::to_owned).ok_or_else(|| self.expected(what))
    }

    /// An attribute's value, which may be an unquoted number such as `-1e-3`.
    pub(crate) fn value(&mut self) -> Result<String, TextError> {
        let end = self.rest.find(|c| !is_name_char(c) && !matches!(c, '-' | '+'));
        match end.unwrap_or(self.rest.len()) {
            0 => self.name("a value"),
            end => {
                let value = self.advance(end).to_owned();
                self.skip_blanks();
                Ok(value)
            }
        }
    }

    /// Quoted pieces joined by `+`. A backslash escapes only a quote or the end of a line.
    fn quoted(&mut self) -> Result<String, TextError> {
        let mut text = String::new();
        loop {
            let opened = self.place;
            self.advance(1);
            loop {
                let stop = self.rest.find(['"', '\\']);
                text +=
                    self.advance(stop.ok_or_else(|| opened.error("this quote is never closed"))?);
                let escapes = [("\\\"", "\""), ("\\\r\n", ""), ("\\\n", ""), ("\\", "\\")];
                let Some((escape, meaning)) = escapes.iter().find(|e| self.rest.starts_with(e.0))
                else {
                    break;
                };
                self.advance(escape.len());
                text += meaning;
            }
            self.eat("\"");
            if !self.eat("+") {
                return Ok(text);
            }
            require!(self.peek() == Some('"'), self.expected("a quoted name after +"));
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with('#') {
                return;
            }
            self.advance(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        for c in taken.chars() {
            self.place = match c {
                '\n' => TextPlace { line: self.place.line + 1, column: 1 },
                _ => TextPlace { column: self.place.column + 1, ..self.place },
            };
        }
        self.rest = rest;
        taken
    }
}

/// A line of graph text. The end of a line inside quotes ends none.
pub(super) struct TextLine<'a> {
    pub has_words: bool,
    /// From its `#`.
    pub comment: Option<&'a str>,
    /// How many bytes of the text follow the line.
    pub left: usize,
}

pub(super) fn text_lines(text: &str) -> impl Iterator<Item = TextLine<'_>> {
    let mut rest = text.trim_start_matches('\u{FEFF}');
    std::iter::from_fn(move || {
        let (mut is_quoted, mut previous) = (false, ' ');
        let ends_words = |c: char| {
            is_quoted ^= c == '"' && previous != '\\';
            previous = c;
            !is_quoted && matches!(c, '#' | '\n' | '\r')
        };
        let whole = Some(rest).filter(|rest| !rest.is_empty())?;
        let (words, after) = whole.split_at(whole.find(ends_words).unwrap_or(whole.len()));
        let (comment, after) = after.split_at(after.find(['\n', '\r']).unwrap_or(after.len()));
        rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
        let comment = Some(comment.trim_end()).filter(|comment| !comment.is_empty());
        Some(TextLine { has_words: !words.trim().is_empty(), comment, left: rest.len() })
    })
}

/// Beyond ASCII everything counts, for the sake of combining marks, except the dashes, quotes and
/// arrows that word processors put in place of the real ones.
fn is_name_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    }
    let lookalike =
        matches!(c, '\u{2010}'..='\u{206F}' | '\u{2190}'..='\u{22FF}' | '\u{27F0}'..='\u{27FF}');
    !(lookalike || c.is_whitespace() || c.is_control())
}
