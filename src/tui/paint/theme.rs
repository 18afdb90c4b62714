//! Styles by meaning. They use the terminal's own foreground and background and four of its 16
//! colours that read on light and dark alike. Colour only ever repeats what a word or mark says.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use super::cells;
use crate::report::blocks::Tone;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub(crate) const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub(crate) const ACCENT: Style = Style::new().fg(Color::Cyan);
pub(crate) const HEADING: Style = ACCENT.add_modifier(Modifier::BOLD);
pub(crate) const GOOD: Style = Style::new().fg(Color::Green).add_modifier(Modifier::BOLD);
pub(crate) const BAD: Style = Style::new().fg(Color::Red);
pub(crate) const ALARM: Style = BAD.add_modifier(Modifier::BOLD);
pub(crate) const CAUTION: Style = Style::new().fg(Color::Magenta);
pub(crate) const CURSOR: Style = Style::new().add_modifier(Modifier::REVERSED);

pub(crate) fn of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Strong => STRONG,
        Tone::Faint => FAINT,
        Tone::Good => GOOD,
        Tone::Caution => CAUTION,
        Tone::Bad => BAD,
    }
}

/// What the terminal can show. Views always draw in colour and Unicode; the finished frame is
/// then reduced to this, so no view can forget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Theme {
    pub colour: bool,
    pub ascii: bool,
}

impl Theme {
    /// Honours `NO_COLOR`, and falls back to ASCII in a locale that is not UTF-8.
    pub(crate) fn from_environment(ascii: bool) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        let unicode = cfg!(windows)
            || locale.is_some_and(|locale| locale.to_lowercase().replace('-', "").contains("utf8"));
        Self { colour: variable("NO_COLOR").is_none(), ascii: ascii || !unicode }
    }

    pub(crate) fn reduce(self, frame: &mut Buffer) {
        let mut covered = 0;
        for cell in &mut frame.content {
            if !self.colour {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
            if !self.ascii {
                continue;
            }
            if covered > 0 {
                covered -= 1;
                cell.set_char('?');
            } else if !cell.symbol().is_ascii() {
                covered = cells::width(cell.symbol()).saturating_sub(1);
                cell.set_char(cell.symbol().chars().next().map_or('?', ascii_for));
            }
        }
    }
}

fn ascii_for(glyph: char) -> char {
    match glyph {
        '─' | '–' | '−' | '╴' | '╶' => '-',
        '━' => '=',
        '│' | '┃' | '├' | '┤' | '╵' | '╷' => '|',
        '╌' | '╍' | '…' => '~',
        '╎' | '╏' | '┊' => ':',
        '●' | '◆' | '•' | '\u{2800}'..='\u{28FF}' => '*',
        '○' | '◇' | '▷' | '◁' | '△' | '▽' => 'o',
        '▸' | '▶' | '→' | '≥' => '>',
        '◂' | '◀' | '←' | '≤' => '<',
        '▴' | '▲' | '↑' => '^',
        '▾' | '▼' | '↓' => 'v',
        '·' | '░' | '▁' | '▂' => '.',
        '▃' | '▄' | '▅' => ':',
        '×' | '✗' => 'x',
        '✓' => '+',
        'π' => 'p',
        'Σ' | '∑' => 'S',
        'Π' | '∏' => 'P',
        '\u{2500}'..='\u{257F}' => '+',
        '\u{2580}'..='\u{259F}' | '■' => '#',
        _ if glyph.is_ascii() => glyph,
        _ => '?',
    }
}
