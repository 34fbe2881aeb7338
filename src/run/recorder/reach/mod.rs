//! What each test reaches: the lines that it ran, and all else on which its verdict may depend.
//!
//! `Reach.java` says which *spots*, lines and files, were met in each stretch of a JVM's life.
//! [`ReachLog`] keeps that, and `share` works out what counts for each test.

mod keepers;
mod probes;
mod share;

use std::path::{Path, PathBuf};
use std::time::Instant;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::confinement::gates::ProbeOperand::{Parameter, This};
use super::confinement::gates::{At, JdkGate, ProbeOperand};
use super::confinement::{Act, FILE_SYSTEMS, Footprint};
use super::episodes::Episodes;
use crate::base::bytes::{ByteReader, Parsed};
use crate::lang::frameworks::sharing::names_a_context;
use crate::lang::jvm::{ClassFile, ClassPrint};
use keepers::Keeper;
pub use share::{Shares, TestReach};

/// The gates through which Java reads a file.
pub fn entrances() -> Vec<JdkGate> {
    let gate = |class, methods, operands: &'static [ProbeOperand]| JdkGate {
        class,
        methods,
        at: At::Entry,
        probe: ("jglean/Reach", "read"),
        operands,
    };
    let opens = &["newAsynchronousFileChannel", "newByteChannel", "newFileChannel"];
    let mut gates = vec![
        gate("java/io/FileInputStream;", &["open"][..], &[Parameter(0)]),
        gate("java/io/RandomAccessFile;", &["open"], &[Parameter(0)]),
        gate("java/io/File;", &["length"], &[This]),
        gate("java/nio/file/Files;", &["size"], &[Parameter(0)]),
        gate("java/util/zip/ZipFile;", &["<init>(Ljava/io/File;"], &[Parameter(0)]),
    ];
    for provider in FILE_SYSTEMS {
        let channels = gate(provider, opens, &[Parameter(0), Parameter(1)]);
        gates.push(JdkGate { probe: ("jglean/Reach", "openChannel"), ..channels });
        gates.push(gate(provider, &["copy"], &[Parameter(0)]));
    }
    gates
}

#[derive(Default)]
pub struct ReachLog {
    classes: Vec<ProbedClass>,
    /// The index of each class, by the hash of its name.
    by_name: FxHashMap<u64, Vec<usize>>,
    /// All that the classes so far may name.
    named: FxHashSet<u64>,
    spots: Vec<Spot>,
    stretches: Vec<Stretch>,
    /// What is known of the one that has not ended.
    latest: Stretch,
    /// What has been met within each keeper, by the spot of its first line.
    kept: FxHashMap<u32, RoaringBitmap>,
    listening: Footprint,
}

struct ProbedClass {
    print: ClassPrint,
    /// The spot of each keeper's first line.
    keepers: Vec<(u32, Keeper)>,
    constructors: Vec<u32>,
    names_a_context: bool,
    /// Whether it asks for the number of a line, which an edit elsewhere can move.
    reads_lines: bool,
}

enum Spot {
    /// Classes go by their index in the log, and methods by that in their class.
    Line {
        class: usize,
        method: usize,
        start: usize,
    },
    Class(usize),
    /// Some of this class's code has no probes.
    Unprobed(usize),
    /// Its path starts at the root.
    File(PathBuf),
    /// A class that a framework has looked at without loading it, by the path of its file.
    Scanned(PathBuf),
}

/// The time between two things that the framework does.
#[derive(Default)]
struct Stretch {
    met: RoaringBitmap,
    /// What a library has met and may keep, so that it counts for all later tests.
    lasting: RoaringBitmap,
    /// The episodes that were open, and how many there had been.
    open: Vec<usize>,
    episodes: usize,
    cut: Cut,
    ended: Option<Instant>,
    escape: Option<Act>,
}

/// What ends a stretch. `Reach.java` sends its name.
#[derive(Clone, Copy, Default, PartialEq)]
enum Cut {
    #[default]
    Notice,
    /// The framework has found its tests, and has begun none.
    Discovered,
    /// A class has ended, with its tear-down.
    ClassEnded,
}

impl ReachLog {
    fn add_spot(&mut self, spot: Spot) -> u32 {
        self.spots.push(spot);
        self.spots.len() as u32 - 1
    }

    /// Returns the class with its probes. One that is not `probed` stays as it is.
    pub fn add_class(
        &mut self,
        (class, bytes): (&ClassFile, &[u8]),
        is_runner: bool,
        is_probed: bool,
    ) -> Option<Vec<u8>> {
        let (print, keepers) = (ClassPrint::of(class, bytes), keepers::keepers(class, bytes));
        let index = self.classes.len();
        let spot = self.add_spot(Spot::Class(index));
        self.latest.met.insert(spot);
        if !is_runner && !self.named.contains(&print.name) {
            // It was found by a scan or by a computed name, and whoever found it may keep it.
            self.latest.lasting.insert(spot);
        }
        let rewritten = probes::instrument((class, bytes), &print, &keepers, self.spots.len());
        let rewritten = rewritten.filter(|_| is_probed);
        let (mut own_keepers, mut constructors) = (Vec::new(), Vec::new());
        for (&method, its) in &print.methods {
            let first = self.spots.len() as u32;
            own_keepers.extend(keepers[method].map(|keeper| (first, keeper)));
            constructors.extend(class.methods[method].is_constructor().then_some(first));
            let lines = its.lines.keys().map(|&start| Spot::Line { class: index, method, start });
            self.spots.extend(lines);
            self.named.extend(&its.code.names);
        }
        if rewritten.as_ref().is_none_or(|it| !it.unchanged.is_empty()) {
            let unprobed = self.add_spot(Spot::Unprobed(index));
            self.latest.lasting.insert(unprobed);
        }
        self.named.extend(&print.shape.names);
        self.by_name.entry(print.name).or_default().push(index);
        self.classes.push(ProbedClass {
            print,
            keepers: own_keepers,
            constructors,
            names_a_context: class.pool.texts().any(names_a_context),
            reads_lines: class.pool.texts().any(|it| it == "getLineNumber"),
        });
        rewritten.map(|it| it.bytes)
    }

    /// Gives the number of its spot. The path starts at the root.
    pub fn add_file(&mut self, path: &Path, is_scanned: bool) -> u32 {
        self.add_spot(if is_scanned { Spot::Scanned(path.into()) } else { Spot::File(path.into()) })
    }

    /// `is_own` says whether a file lies where tests may write.
    pub fn add_act(&mut self, act: &Act, is_own: impl Fn(&Path) -> bool) {
        if matches!(act, Act::Listen(_)) {
            self.listening.add(act.clone());
        }
        let is_outside = matches!(act, Act::File(_, path) if !is_own(path));
        if is_outside || self.listening.would_escape(act) {
            self.latest.escape.get_or_insert(act.clone());
        }
    }

    /// Reads what `Reach.cut` sends.
    pub fn end_stretch(&mut self, reader: &mut ByteReader, episodes: &Episodes) -> Parsed<()> {
        let (mut stretch, known) = (std::mem::take(&mut self.latest), self.spots.len() as u32);
        stretch.cut = match reader.text()?.as_str() {
            "DISCOVERED" => Cut::Discovered,
            "CLASS_ENDED" => Cut::ClassEnded,
            _ => Cut::Notice,
        };
        let spots = |reader: &mut ByteReader| {
            let all = reader.list(ByteReader::count)?.into_iter().map(|it| it as u32);
            Ok(RoaringBitmap::from_iter(all.filter(|&it| it < known)))
        };
        stretch.met |= spots(reader)?;
        stretch.lasting |= spots(reader)?;
        self.kept.extend(reader.list(|it| Ok((it.count()? as u32, spots(it)?)))?);
        stretch.open = (0..episodes.all.len()).filter(|&it| episodes.all[it].is_open).collect();
        (stretch.episodes, stretch.ended) = (episodes.all.len(), Some(Instant::now()));
        self.stretches.push(stretch);
        Ok(())
    }
}
