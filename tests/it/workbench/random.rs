//! Random keys, clicks and sizes never cause a panic or an illegal graph.

use std::cell::Cell;

use crossterm::event::{self, MouseButton, MouseEventKind};
use lacuna::graph::Graph;
use lacuna::job::Job;
use lacuna::tui::{Environment, Event, Lane, Launch, Theme};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::bench::{Bench, key};

const KEYS: &str = "Space Space Space Space b b Enter Enter Esc Esc Esc Esc Tab Tab Shift-Tab Backspace Delete Up Up Up \
    Down Down Down Down Left Left Left Right Right Right Right PgUp PgDn Home End < > 1 1 2 3 4 u u U z f r r p y n \
    / : ? q v v a L i x t g c G h j k l é 体 - Ctrl-C Ctrl-L Ctrl-Z Ctrl-R Ctrl-W Ctrl-A \
    m Q K S P ] C F T D E R X 0 e e A Z | { } ( ) =";

const LINES: &str = "sample|sample airquality|sample slovenia|new|add a, R_b, R_c, 体重|add Solar.R|add Month|latent|\
    latent Wind|remove a|rename a,b|rename Wind,\u{1b}[2J|mean b|mean Ozone>40|by Month|by|regress Ozone ~ Wind * Temp|\
    where Temp>200|where Ozone<50|where|preset icin|preset dropout|preset block-parallel|columns|columns Ozone,Solar.R|\
    counts Day|counts|weights Wind|weights|categorical Month|numeric Month|missing Wind=7.4|missing 5|reference Month=7|\
    delimiter ;|header-row 0|methods ipw,aipw|basis saturated|monotone|extrapolate|describe|find R|copy latex|\
    copy results|Ozone -> R_Ozone|R_Ozone -> Wind|b <-> R_c|R_b -> R_c|b -> R_c|seed -1|\
    simulate 60|repeat 3|back|learn|learn mechanisms|learn dropout|learn readings|next!|glossary mar|pin 体|unpin|require Wind -> R_Ozone|forbid b -> R_c|\
    null 1e300|range 0,200|gamma 1e9|delta 5|likelihood-methods off|`|->";

const MOUSE: [MouseEventKind; 10] = [
    MouseEventKind::Up(MouseButton::Left),
    MouseEventKind::Up(MouseButton::Right),
    MouseEventKind::Drag(MouseButton::Left),
    MouseEventKind::Moved,
    MouseEventKind::Down(MouseButton::Left),
    MouseEventKind::Down(MouseButton::Left),
    MouseEventKind::Down(MouseButton::Right),
    MouseEventKind::ScrollDown,
    MouseEventKind::ScrollUp,
    MouseEventKind::ScrollRight,
];

thread_local! {
    static PANICS: Cell<usize> = const { Cell::new(0) };
}

/// Returns how many times the graph changed.
fn wander(seed: u64, events: usize) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let theme = Theme { colour: random.random(), ascii: random.random() };
    let mut bench = Bench::start(Launch::default(), Environment { theme, recovery_folder: None });
    let (keys, lines): (Vec<&str>, Vec<&str>) =
        (KEYS.split_whitespace().collect(), LINES.split('|').collect());
    let (mut last, mut changes) = (Graph::default(), 0);
    bench.slow = true;
    for _ in 0..events {
        let press = |bench: &mut Bench, name: &str| {
            bench.send(Event::Input(event::Event::Key(key(name))));
        };
        match random.random_range(0..100) {
            0..2 => {
                let largest = *[6, 30, 90, 160].choose(&mut random).unwrap();
                bench.size =
                    (random.random_range(0..=largest), random.random_range(0..=largest / 3));
                bench.send(Event::Input(event::Event::Resize(bench.size.0, bench.size.1))).frame();
            }
            2..4 => {
                ["Esc", ":"].into_iter().for_each(|name| press(&mut bench, name));
                bench.send(Event::Input(event::Event::Paste(
                    (*lines.choose(&mut random).unwrap()).to_owned(),
                )));
                press(&mut bench, "Enter");
            }
            4..20 => {
                let at =
                    (random.random_range(0..=bench.size.0), random.random_range(0..=bench.size.1));
                let kind = *MOUSE.choose(&mut random).unwrap();
                if matches!(kind, MouseEventKind::Down(_)) {
                    bench.frame();
                }
                bench.mouse(kind, at);
            }
            _ => press(&mut bench, keys.choose(&mut random).unwrap()),
        }
        // Tasks finish late and superseded. Those that would write or list files never run.
        if random.random_range(0..60) == 0 {
            let newest = bench.waiting.iter().rposition(|task| task.ticket.lane == Lane::Analysis);
            let newest_view = bench.waiting.iter().rposition(|task| task.ticket.lane == Lane::View);
            for (place, task) in std::mem::take(&mut bench.waiting).into_iter().enumerate() {
                let job = Job::default();
                match task.ticket.lane {
                    Lane::Save | Lane::Listing | Lane::Request => continue,
                    // A view's work can be long, so most of it is stopped.
                    Lane::View if Some(place) != newest_view || random.random_range(0..3) > 0 => {
                        job.cancel()
                    }
                    Lane::Analysis if Some(place) != newest => job.cancel(),
                    _ => {}
                }
                bench.send(Event::Finished(task.run(&job)));
            }
        }
        let graph = bench.state.graph();
        if *graph != last {
            assert_legal(graph);
            (last, changes) = (graph.clone(), changes + 1);
        }
    }
    changes
}

/// By search over the edges, with no help from the graph's own checks.
fn assert_legal(graph: &Graph) {
    let edges: Vec<_> =
        graph.edges().filter(|edge| edge.kind == lacuna::graph::EdgeKind::Directed).collect();
    for start in graph.ids() {
        let (mut reached, mut waiting) = (Vec::new(), vec![start]);
        while let Some(node) = waiting.pop() {
            for edge in edges.iter().filter(|edge| edge.from == node) {
                assert!(edge.to != start, "a cycle in {graph}");
                assert!(
                    !(graph.role(start).is_indicator() && graph.role(edge.to).is_variable()),
                    "{graph}"
                );
                if !reached.contains(&edge.to) {
                    reached.push(edge.to);
                    waiting.push(edge.to);
                }
            }
        }
    }
}

#[test]
fn a_hundred_thousand_events() {
    // A task catches its own panic, so those are counted as they happen.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANICS.set(PANICS.get() + 1);
        report(panic);
    }));
    let changes: usize = (0..20).map(|seed| wander(seed, 5_000)).sum();
    assert_eq!(PANICS.get(), 0);
    assert!(changes > 1_000, "only {changes} edits were reached");
}
