//! The little LaTeX that identifying formulas use, as HTML that needs no script or maths font.

use std::iter::Peekable;
use std::str::Chars;

use super::escape::html as escape;

/// Nothing if the line has a command that is not known here.
pub(super) fn typeset(latex: &str) -> Option<String> {
    Reader(latex.chars().peekable()).until_close(false)
}

struct Reader<'a>(Peekable<Chars<'a>>);

impl Reader<'_> {
    fn until_close(&mut self, is_text: bool) -> Option<String> {
        let mut html = String::new();
        while let Some(c) = self.0.next().filter(|&c| c != '}') {
            html += &self.atom(c, is_text)?;
        }
        Some(html)
    }

    fn argument(&mut self, is_text: bool) -> Option<String> {
        let first = self.0.next()?;
        self.atom(first, is_text)
    }

    fn atom(&mut self, first: char, is_text: bool) -> Option<String> {
        Some(match first {
            '{' => self.until_close(is_text)?,
            '\\' => self.command()?,
            _ if is_text => escape(&first.to_string()),
            '_' => format!("<sub>{}</sub>", self.argument(false)?),
            '^' => format!("<sup>{}</sup>", self.argument(false)?),
            '-' => "−".to_owned(),
            '\'' => "′".to_owned(),
            c if c.is_ascii_alphabetic() => format!("<i>{c}</i>"),
            c => escape(&c.to_string()),
        })
    }

    fn command(&mut self) -> Option<String> {
        let name: String =
            std::iter::from_fn(|| self.0.next_if(char::is_ascii_alphabetic)).collect();
        let symbol = match name.as_str() {
            "" if self.0.next_if_eq(&',').is_some() => " ",
            "" => return self.0.next().map(|c| escape(&c.to_string())),
            "text" | "mathrm" => return self.argument(true),
            "mathbf" => return Some(format!("<b>{}</b>", self.argument(true)?)),
            "frac" => {
                let (top, bottom) = (self.argument(false)?, self.argument(false)?);
                return Some(format!(
                    "<span class=\"fraction\"><span>{top}</span><span>{bottom}</span></span>"
                ));
            }
            "cdot" => "·",
            "mid" | "textbar" => "|",
            "pi" => "<i>π</i>",
            "sum" => "∑",
            "prod" => "∏",
            "quad" => "&emsp;",
            "textbackslash" => "\\",
            "textasciicircum" => "^",
            "textasciitilde" => "~",
            "textless" => "&lt;",
            "textgreater" => "&gt;",
            _ => return None,
        };
        Some(symbol.to_owned())
    }
}
