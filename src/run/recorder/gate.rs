//! Lets only our own agent connect. The other end is the constructor of `Link.java`.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use anyhow::{Context, Result, anyhow};

/// When one more connects, the one that has been silent longest is dropped.
const MAX_UNPROVEN: usize = 16;
const SECRET_LENGTH: usize = 32;

/// Each side shows a secret of its own, so whoever poses as one side learns nothing that could
/// fool the agent.
pub struct Gate {
    listener: TcpListener,
    port: u16,
    agent_secret: String,
    server_secret: String,
    unproven: VecDeque<(TcpStream, Vec<u8>)>,
}

impl Gate {
    pub fn open() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot listen on 127.0.0.1 for the test's JVM")?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        Ok(Self {
            listener,
            port,
            agent_secret: secret()?,
            server_secret: secret()?,
            unproven: VecDeque::new(),
        })
    }

    /// Lines of the agent's options file.
    pub fn options(&self) -> String {
        let Self { port, agent_secret, server_secret, .. } = self;
        format!("port={port}\nagentSecret={agent_secret}\nserverSecret={server_secret}\n")
    }

    /// A connection that has just proven itself. This never waits.
    pub fn admit(&mut self) -> Option<TcpStream> {
        if let Ok((stream, _)) = self.listener.accept()
            && stream.set_nonblocking(true).is_ok()
        {
            self.unproven.drain(..(self.unproven.len() + 1).saturating_sub(MAX_UNPROVEN));
            self.unproven.push_back((stream, Vec::new()));
        }
        self.unproven.retain_mut(|(stream, shown)| {
            match (&*stream).take((SECRET_LENGTH - shown.len()) as u64).read_to_end(shown) {
                Ok(_) => shown == self.agent_secret.as_bytes(),
                Err(error) => error.kind() == ErrorKind::WouldBlock,
            }
        });
        let proven =
            self.unproven.iter().position(|(_, shown)| shown == self.agent_secret.as_bytes())?;
        let (mut stream, _) = self.unproven.remove(proven)?;
        stream.set_nonblocking(false).and(stream.set_nodelay(true)).ok()?;
        stream.write_all(self.server_secret.as_bytes()).ok()?;
        Some(stream)
    }
}

fn secret() -> Result<String> {
    let mut bytes = [0; SECRET_LENGTH / 2];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::base::progress::Unwatched;
    use crate::run::Jdk;
    use crate::run::recorder::session::agent_option;

    fn connect(gate: &Gate, says: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, gate.port)).unwrap();
        stream.write_all(says.as_bytes()).unwrap();
        stream
    }

    #[test]
    fn strangers_are_told_nothing_and_do_not_keep_the_agent_out() {
        let mut gate = Gate::open().unwrap();
        let mut wrong = connect(&gate, &"0".repeat(SECRET_LENGTH));
        let silent: Vec<_> = (0..3 * MAX_UNPROVEN).map(|_| connect(&gate, "")).collect();
        let mut agent = connect(&gate, &gate.agent_secret);
        let admitted = std::iter::repeat_with(|| gate.admit()).flatten().next().unwrap();
        assert_eq!(admitted.peer_addr().unwrap(), agent.local_addr().unwrap());
        assert!(gate.unproven.len() < MAX_UNPROVEN);
        let mut proof = [0; SECRET_LENGTH];
        agent.read_exact(&mut proof).unwrap();
        assert_eq!(proof, gate.server_secret.as_bytes());
        assert_eq!(wrong.read(&mut proof).unwrap(), 0);
        assert_eq!((&silent[0]).read(&mut proof).unwrap(), 0);
    }

    #[test]
    #[ignore = "needs a JDK"]
    fn the_agent_stops_if_another_program_holds_the_port() {
        let (jdk, mut gate) = (Jdk::find().unwrap(), Gate::open().unwrap());
        let mut options = tempfile::NamedTempFile::new().unwrap();
        options.write_all(gate.options().as_bytes()).unwrap();
        gate.server_secret = secret().unwrap();
        let jar = crate::run::jars::agent(&jdk, &Unwatched).unwrap();
        let mut java = Command::new(&jdk.java);
        java.arg(agent_option(&jar, options.path())).arg("-version");
        let mut java = java.spawn().unwrap();
        let mut stream = std::iter::repeat_with(|| gate.admit()).flatten().next().unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0, "it sends nothing more");
        assert_eq!(java.wait().unwrap().code(), Some(137));
    }
}
