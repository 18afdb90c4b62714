//! One thread for each lane of tasks.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Wake;
use crate::job::Job;
use crate::tui::{Event, Lane, Task};

/// Progress is reported no sooner and no more often than this, so quick work draws no bar.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(120);

struct Worker {
    queue: Sender<(Task, Job)>,
    newest: Job,
    thread: JoinHandle<()>,
}

pub(super) struct Workers {
    lanes: BTreeMap<Lane, Worker>,
    wake: Sender<Wake>,
}

impl Workers {
    pub(crate) fn new(wake: Sender<Wake>) -> Self {
        Self { lanes: BTreeMap::new(), wake }
    }

    pub(crate) fn start(&mut self, task: Task) -> io::Result<()> {
        let lane = task.ticket.lane;
        if lane != Lane::Save {
            self.cancel(lane);
        }
        let mut worker = match self.lanes.remove(&lane) {
            Some(worker) => worker,
            None => self.hire(lane)?,
        };
        worker.newest = self.job_for(&task);
        // Tasks catch their own panics, so the thread outlives its queue.
        let _ = worker.queue.send((task, worker.newest.clone()));
        self.lanes.insert(lane, worker);
        Ok(())
    }

    pub(crate) fn cancel(&self, lane: Lane) {
        if let Some(worker) = self.lanes.get(&lane) {
            worker.newest.cancel();
        }
    }

    /// Waits for the saves that were asked for; everything else is abandoned.
    pub(crate) fn finish(mut self) {
        let saver = self.lanes.remove(&Lane::Save);
        self.lanes.values().for_each(|worker| worker.newest.cancel());
        if let Some(Worker { queue, thread, .. }) = saver {
            drop(queue);
            let _ = thread.join();
        }
    }

    fn hire(&self, lane: Lane) -> io::Result<Worker> {
        let (queue, tasks) = channel::<(Task, Job)>();
        let wake = self.wake.clone();
        let thread = thread::Builder::new().name(format!("{lane:?}")).spawn(move || {
            for (task, job) in tasks.iter().filter(|(_, job)| job.check().is_ok()) {
                let _ = wake.send(Wake::Event(Event::Finished(task.run(&job))));
                if job.check().is_err() {
                    hand_back_memory();
                }
            }
        })?;
        Ok(Worker { queue, newest: Job::default(), thread })
    }

    fn job_for(&self, task: &Task) -> Job {
        let (wake, ticket) = (self.wake.clone(), task.ticket);
        let reported = Mutex::new(Instant::now());
        Job::watched_by(move |progress| {
            if let Ok(mut reported) = reported.try_lock()
                && reported.elapsed() >= PROGRESS_INTERVAL
            {
                *reported = Instant::now();
                let _ = wake.send(Wake::Event(Event::Progress(ticket, progress)));
            }
        })
    }
}

/// glibc keeps what a stopped task has freed, and on a shared server others may need it.
fn hand_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it releases only pages that hold no allocation, and may be called from any thread.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
