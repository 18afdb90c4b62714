//! Keys in, screen text out, with no terminal and no threads.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use crossterm::event::{
    self, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use lacuna::job::Job;
use lacuna::study::Overrides;
use lacuna::tui::{Effect, Environment, Event, Launch, State, Task, Theme, update};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

pub const AIRQUALITY: &str = include_str!("../../../sample-data/airquality.csv");

/// Holds the whole screen in a snapshot of that name: `assert_screen!("help", bench.press("?"))`.
macro_rules! assert_screen {
    ($name:expr, $bench:expr) => {{
        let screen = $bench.screen();
        let lines: Vec<&str> = screen.lines().map(str::trim_end).collect();
        insta::assert_snapshot!($name, lines.join("\n"), stringify!($bench));
    }};
}
pub(crate) use assert_screen;

/// A folder of files for one test, which also holds its recovery files.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn recovery_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("state/lacuna")).into_iter().flatten();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect()
    }

    /// A workbench at 120x36 on these files of the folder, whose user always skips the picker.
    pub fn open(&self, files: &[&str]) -> Bench {
        let mut bench = self.open_with_picker(files);
        bench.skips_picker = true;
        bench.skip_picker();
        bench
    }

    pub fn open_with_picker(&self, files: &[&str]) -> Bench {
        let mut bench = self.opening(files, Overrides::default());
        bench.slow = false;
        bench.settle();
        bench
    }

    /// A slow workbench that has yet to read these files.
    pub fn opening(&self, files: &[&str], overrides: Overrides) -> Bench {
        let files = files.iter().map(|name| self.path(name)).collect();
        let environment =
            Environment { theme: FULL, recovery_folder: Some(self.path("state/lacuna")) };
        Bench::starting(Launch { files, overrides, ..Launch::default() }, environment)
    }
}

pub const FULL: Theme = Theme { colour: true, ascii: false };

pub struct Bench {
    pub state: State,
    pub size: (u16, u16),
    /// While set, tasks wait until [`Bench::settle`], as slow ones would.
    pub slow: bool,
    pub waiting: VecDeque<Task>,
    pub clipboard: String,
    pub has_quit: bool,
    skips_picker: bool,
}

impl Bench {
    pub fn start(launch: Launch, environment: Environment) -> Self {
        let mut bench = Self::starting(launch, environment);
        bench.slow = false;
        bench.settle();
        bench
    }

    fn starting(launch: Launch, environment: Environment) -> Self {
        let mut bench = Self {
            state: State::new(launch, environment),
            size: (120, 36),
            slow: true,
            waiting: VecDeque::new(),
            clipboard: String::new(),
            has_quit: false,
            skips_picker: false,
        };
        bench.send(Event::Started);
        bench
    }

    /// The built-in sample, with nowhere to keep recovery files.
    pub fn sample(theme: Theme) -> Self {
        Self::start(Launch::default(), Environment { theme, recovery_folder: None })
    }

    pub fn sized(mut self, width: u16, height: u16) -> Self {
        self.size = (width, height);
        self
    }

    pub fn resized(&mut self, width: u16, height: u16) -> &mut Self {
        self.size = (width, height);
        self
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.take(event);
        if !self.slow {
            self.settle();
        }
        self
    }

    fn take(&mut self, event: Event) {
        for effect in update(&mut self.state, event) {
            match effect {
                Effect::Start(task) => self.waiting.push_back(task),
                Effect::Copy(text) => self.clipboard = text,
                Effect::Quit => self.has_quit = true,
                _ => {}
            }
        }
        self.skip_picker();
    }

    fn skip_picker(&mut self) {
        if self.skips_picker && self.state.is_picking() {
            self.take(Event::Input(event::Event::Key(key("Esc"))));
        }
    }

    /// Runs every waiting task, the superseded ones too, and those that they start.
    pub fn settle(&mut self) -> &mut Self {
        while let Some(task) = self.waiting.pop_front() {
            self.take(Event::Finished(task.run(&Job::default())));
        }
        self
    }

    /// Presses keys named as in the manual and separated by spaces, drawing before each.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split(' ') {
            self.frame();
            self.send(Event::Input(event::Event::Key(key(name))));
        }
        self
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        for c in text.chars() {
            self.send(Event::Input(event::Event::Key(KeyCode::Char(c).into())));
        }
        self
    }

    pub fn command(&mut self, line: &str) -> &mut Self {
        self.press(":").write(line).press("Enter")
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        let mouse = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        self.send(Event::Input(event::Event::Mouse(mouse)))
    }

    pub fn click(&mut self, at: (u16, u16)) -> &mut Self {
        self.frame();
        self.mouse(MouseEventKind::Down(MouseButton::Left), at);
        self.mouse(MouseEventKind::Up(MouseButton::Left), at)
    }

    pub fn drag(&mut self, from: (u16, u16), to: (u16, u16)) -> &mut Self {
        self.frame();
        self.mouse(MouseEventKind::Down(MouseButton::Left), from);
        for at in [(from.0, to.1), to] {
            self.mouse(MouseEventKind::Drag(MouseButton::Left), at).frame();
        }
        self.mouse(MouseEventKind::Up(MouseButton::Left), to)
    }

    pub fn frame(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.state.draw(&mut buffer);
        buffer
    }

    pub fn screen(&mut self) -> String {
        let frame = self.frame();
        let mut text = String::new();
        for y in 0..frame.area.height {
            let mut x = 0;
            while x < frame.area.width {
                text += frame[(x, y)].symbol();
                x += frame[(x, y)].symbol().width().max(1) as u16;
            }
            text.push('\n');
        }
        text
    }

    /// The column and row at which `text` first starts.
    #[track_caller]
    pub fn place_of(&mut self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let within =
            |(y, line): (usize, &str)| Some((line[..line.find(text)?].width() as u16, y as u16));
        let Some(place) = screen.lines().enumerate().find_map(within) else {
            panic!("no {text:?} in\n{screen}")
        };
        place
    }

    /// The column at which the panes on the right start.
    pub fn divider(&mut self) -> Option<usize> {
        self.screen().lines().find_map(|line| Some(line[..line.find(" 3 Results")?].width() - 2))
    }

    /// Whether `phrase` is on screen, even if it is wrapped over lines within a pane.
    pub fn has(&mut self, phrase: &str) -> bool {
        let screen = self.screen();
        let half = self.divider().unwrap_or(usize::from(self.size.0 / 2));
        let part = |skip: usize, take: usize| {
            let lines =
                screen.lines().map(|line| line.chars().skip(skip).take(take).collect::<String>());
            words(&lines.collect::<Vec<_>>().join(" "))
        };
        [part(0, usize::MAX), part(0, half), part(half, usize::MAX)]
            .iter()
            .any(|text| text.contains(&words(phrase)))
    }

    #[track_caller]
    pub fn shows(&mut self, phrase: &str) -> &mut Self {
        assert!(self.has(phrase), "no {phrase:?} in\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, phrase: &str) -> &mut Self {
        assert!(!self.has(phrase), "{phrase:?} in\n{}", self.screen());
        self
    }

    pub fn edges(&self) -> Vec<String> {
        let graph = self.state.graph();
        graph.edges().map(|edge| graph.edge_label(edge)).collect()
    }

    pub fn has_edge(&self, label: &str) -> bool {
        self.edges().iter().any(|edge| edge == label)
    }
}

fn words(text: &str) -> String {
    text.split([' ', '│', '┃']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn key(name: &str) -> KeyEvent {
    if let Some(letter) = name.strip_prefix("Ctrl-") {
        return KeyEvent::new(
            KeyCode::Char(letter.to_lowercase().parse().unwrap()),
            KeyModifiers::CONTROL,
        );
    }
    KeyEvent::from(match name {
        "Space" => KeyCode::Char(' '),
        "Enter" => KeyCode::Enter,
        "Esc" => KeyCode::Esc,
        "Tab" => KeyCode::Tab,
        "Shift-Tab" => KeyCode::BackTab,
        "Backspace" => KeyCode::Backspace,
        "Delete" => KeyCode::Delete,
        "Up" => KeyCode::Up,
        "Down" => KeyCode::Down,
        "Left" => KeyCode::Left,
        "Right" => KeyCode::Right,
        "PgUp" => KeyCode::PageUp,
        "PgDn" => KeyCode::PageDown,
        "Home" => KeyCode::Home,
        "End" => KeyCode::End,
        _ => KeyCode::Char(name.parse().unwrap()),
    })
}
