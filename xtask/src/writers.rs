//! What the program adds to every commit: a word when it has to wait, and tidying up on a signal.

use gemmsmith_library::commit;

/// Runs `command`. A signal that would end the process still does, but leaves no unfinished file.
pub fn watch<T>(command: impl FnOnce() -> T) -> T {
    commit::on_long_wait(|folder| eprintln!("Waiting for another writer in {}", folder.display()));
    #[cfg(unix)]
    let _watch = signals::Watch::start();
    command()
}

#[cfg(unix)]
mod signals {
    use std::ffi::c_int;
    use std::thread::{self, JoinHandle};
    use std::{fs, io};

    use gemmsmith_library::commit;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::{Handle, Signals};
    use signal_hook::low_level::emulate_default_handler;

    pub struct Watch {
        signals: Handle,
        thread: Option<JoinHandle<()>>,
    }

    impl Watch {
        pub fn start() -> io::Result<Self> {
            let ignored = ignored_signals();
            let fatal = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ].into_iter();
            let mut signals =
                Signals::new(fatal.filter(|signal| ignored >> (signal - 1) & 1 == 0))?;
            let handle = signals.handle();
            let wait = move || {
                let first = signals.forever().next();
                if let Some(signal) = first.or_else(|| signals.pending().next()) {
                    end_by(signal);
                }
            };
            Ok(Self {
                signals: handle,
                thread: Some(thread::Builder::new().spawn(wait)?),
            })
        }
    }

    /// A signal can make the command fail first, and must still be what ends the process.
    impl Drop for Watch {
        fn drop(&mut self) {
            self.signals.close();
            self.thread.take().map(JoinHandle::join);
        }
    }

    fn end_by(signal: c_int) {
        commit::abandon_all();
        let _ = emulate_default_handler(signal);
    }

    /// A bit for each signal that the parent, such as `nohup`, wants ignored.
    fn ignored_signals() -> u64 {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        u64::from_str_radix(mask.unwrap_or_default().trim(), 16).unwrap_or(0)
    }
}
