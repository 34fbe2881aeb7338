//! The one thread on which the project's code is built and run. Calls take their turns there.

use std::sync::mpsc::{Sender, channel};

use tokio::task::{JoinHandle, spawn_blocking};

use crate::base::progress::Progress;
use crate::front::lifetime::Departure;
use crate::ops::assistant::WarmTests;

type QueuedCall = Box<dyn FnOnce(&mut WarmTests) + Send>;

#[derive(Clone)]
pub struct CallQueue(Sender<QueuedCall>);

impl CallQueue {
    /// After the departure, the thread ends with its next call, and with it the JVMs that wait.
    pub fn start(departure: Departure) -> (Self, JoinHandle<()>) {
        let (sender, calls) = channel::<QueuedCall>();
        let thread = spawn_blocking(move || {
            let mut warm = WarmTests::default();
            while !departure.is_announced() {
                let next = calls.try_recv().or_else(|_| {
                    warm.stand_by(&departure);
                    calls.recv()
                });
                let Ok(call) = next else { return };
                call(&mut warm);
            }
        });
        (Self(sender), thread)
    }

    pub fn add(&self, call: impl FnOnce(&mut WarmTests) + Send + 'static) {
        _ = self.0.send(Box::new(call));
    }
}

impl Progress for Departure {
    fn is_cancelled(&self) -> bool {
        self.is_announced()
    }
}
