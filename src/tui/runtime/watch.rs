//! Noticing that a path has come to mean other contents: the file was written or replaced, its
//! folder was made again, or a symbolic link on the way now leads elsewhere.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{env, fs, thread};

use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// As many as Linux follows before it takes them for a loop.
const MOST_LINKS: usize = 40;

/// Reports changes until it is dropped.
pub(crate) struct Watch(Sender<Option<notify::Event>>);

impl Watch {
    /// `changed` gets each path as it is given here.
    pub(crate) fn start(files: Vec<PathBuf>, changed: impl Fn(&Path) + Send + 'static) -> Self {
        let (sender, events) = channel();
        let (working_folder, ways) = (env::current_dir().unwrap_or_default(), Vec::new());
        let mut watching =
            Watching { files, working_folder, ways, watcher: None, sender: sender.clone() };
        watching.renew();
        thread::spawn(move || watching.follow(&events, changed));
        Self(sender)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

struct Watching {
    files: Vec<PathBuf>,
    working_folder: PathBuf,
    /// One for each file.
    ways: Vec<Way>,
    watcher: Option<RecommendedWatcher>,
    sender: Sender<Option<notify::Event>>,
}

impl Watching {
    fn follow(mut self, events: &Receiver<Option<notify::Event>>, changed: impl Fn(&Path)) {
        while let Ok(first) = events.recv() {
            let burst = [first].into_iter().chain(events.try_iter());
            let Some(mut burst) = burst.collect::<Option<Vec<_>>>() else { return };
            burst.retain(|event| self.ways.iter().any(|way| way.is_touched_by(event)));
            let before = self.ways.clone();
            if burst
                .iter()
                .any(|event| !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))))
            {
                self.renew();
            }
            for ((file, old), new) in self.files.iter().zip(&before).zip(&self.ways) {
                if old != new || burst.iter().any(|event| old.is_touched_by(event)) {
                    changed(file);
                }
            }
        }
    }

    /// Watches the folders as they are now. They may change meanwhile, so it looks again afterwards.
    fn renew(&mut self) {
        let mut ways = self.trace();
        loop {
            let sender = self.sender.clone();
            let pass_on = move |event: notify::Result<notify::Event>| {
                event
                    .into_iter()
                    .filter(|it| !it.kind.is_access())
                    .for_each(|it| _ = sender.send(Some(it)));
            };
            // Where the system allows no more watches, `:reload` still works.
            let mut watcher = notify::recommended_watcher(pass_on).ok();
            for folder in BTreeSet::from_iter(ways.iter().flat_map(|way| &way.folders)) {
                watcher.iter_mut().for_each(|it| _ = it.watch(folder, RecursiveMode::NonRecursive));
            }
            (self.watcher, self.ways) = (watcher, ways);
            ways = self.trace();
            if ways == self.ways {
                return;
            }
        }
    }

    fn trace(&mut self) -> Vec<Way> {
        match env::current_dir() {
            Ok(folder) => self.working_folder = folder,
            // It was removed. Relative paths lead nowhere until the program enters its successor.
            Err(_) => _ = env::set_current_dir(&self.working_folder),
        }
        self.files.iter().map(|file| Way::to(&self.working_folder.join(file))).collect()
    }
}

/// How a path leads to its file.
#[derive(Clone, Default, PartialEq)]
struct Way {
    /// Every folder, link and file on it, each under its real folder.
    steps: Vec<PathBuf>,
    /// Those to watch. Editors save by putting a new file in the old one's place, so a watch on the
    /// file would not last.
    folders: Vec<PathBuf>,
}

impl Way {
    fn to(path: &Path) -> Self {
        let (mut way, mut here, mut rest) = (Self::default(), PathBuf::new(), path.to_owned());
        while way.folders.len() <= MOST_LINKS {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { break };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = here.pop(),
                Component::Prefix(_) | Component::RootDir => here.push(part),
                Component::Normal(name) => {
                    let mut step = here.join(name);
                    match fs::read_link(&step) {
                        Ok(target) => {
                            way.folders.push(here.clone());
                            after = target.join(after);
                        }
                        Err(_) => {
                            // Events spell a name as the disk does, whatever case was typed.
                            step = step.canonicalize().unwrap_or(step);
                            here.clone_from(&step);
                        }
                    }
                    way.steps.push(step);
                }
            }
            rest = after;
        }
        // The folders higher up are busy with other things, so they are watched only while the file is away.
        let levels = if here.exists() { 1 } else { usize::MAX };
        way.folders.extend(
            here.ancestors().skip(1).take(levels).filter(|it| it.is_dir()).map(Path::to_owned),
        );
        way
    }

    fn is_touched_by(&self, event: &notify::Event) -> bool {
        event.need_rescan() || event.paths.iter().any(|path| self.steps.contains(path))
    }
}
