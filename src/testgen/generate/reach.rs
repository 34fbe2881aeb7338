//! What some code could come to on any of its branches, also on those that the search never took.
//!
//! It follows calls to the methods that they name, and so misses an override in another class.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hazard;
use crate::lang::frameworks::plumbing::is_logging;
use crate::lang::jvm::{ClassFile, ClassPath, MAX_ANCESTORS, Member, MethodInfo, Op};

type Parsed = Rc<(ClassFile, Vec<u8>)>;

#[derive(Default)]
pub struct Reached {
    pub hazards: BTreeSet<Hazard>,
    /// Static fields, as `a.Owner.name`.
    pub read: BTreeSet<String>,
    pub written: BTreeSet<String>,
}

/// Keeps the classes that it has read.
#[derive(Default)]
pub struct CallGraph(FxHashMap<String, Option<Parsed>>);

/// A method, and the instructions of it that are still to be looked at.
struct MethodPart {
    class: Parsed,
    method: usize,
    instructions: Range<usize>,
}

const WHOLE: Range<usize> = 0..usize::MAX;

impl CallGraph {
    pub fn of_method(&mut self, classpath: &mut ClassPath, method: &Member<'_>) -> Reached {
        self.of_part(classpath, method, WHOLE)
    }

    /// Starts from some of a method's instructions.
    pub fn of_part(
        &mut self,
        classpath: &mut ClassPath,
        method: &Member<'_>,
        instructions: Range<usize>,
    ) -> Reached {
        let start = self.resolve(classpath, method).map(|it| MethodPart { instructions, ..it });
        let (mut open, mut seen) = (Vec::from_iter(start), FxHashSet::default());
        let mut reached = Reached::default();
        while let Some(MethodPart { class: parsed, method, instructions }) = open.pop() {
            let (class, bytes) = &*parsed;
            if !seen.insert((class.name.clone(), method)) {
                continue;
            }
            let Some(code) = class.code(&class.methods[method], bytes) else { continue };
            for (_, op) in code.ops().filter(|(index, _)| instructions.contains(index)) {
                let field = |index| class.pool.member(index).map(|it| qualified(&it));
                match *op {
                    Op::GetStatic(index) => reached.read.extend(field(index)),
                    Op::PutStatic(index) => reached.written.extend(field(index)),
                    Op::New(index) => open.extend(self.callbacks(classpath, class, index)),
                    Op::Invoke(_, index) => {
                        for callee in callees(class, index) {
                            reached.hazards.extend(hazard_of(&callee));
                            open.extend(self.resolve(classpath, &callee));
                        }
                    }
                    _ => {}
                }
            }
        }
        reached
    }

    fn class(&mut self, classpath: &mut ClassPath, name: &str) -> Option<Parsed> {
        let parse = || {
            let bytes = classpath.read(name).filter(|_| !is_logging(name))?;
            Some(Rc::new((ClassFile::parse(&bytes).ok()?, bytes)))
        };
        self.0.entry(name.into()).or_insert_with(parse).clone()
    }

    /// `None` for a method of the JDK.
    fn resolve(&mut self, classpath: &mut ClassPath, callee: &Member<'_>) -> Option<MethodPart> {
        let is_it = |it: &MethodInfo| it.name == callee.name && it.descriptor == callee.descriptor;
        let mut class = self.class(classpath, callee.owner)?;
        for _ in 0..MAX_ANCESTORS {
            if let Some(method) = class.0.methods.iter().position(is_it) {
                return Some(MethodPart { class, method, instructions: WHOLE });
            }
            class = self.class(classpath, class.0.superclass.as_ref()?)?;
        }
        None
    }

    /// An object of an anonymous class is made so that something will call its methods.
    fn callbacks(
        &mut self,
        classpath: &mut ClassPath,
        user: &ClassFile,
        made: u16,
    ) -> Vec<MethodPart> {
        let is_anonymous =
            |name: &&str| name.rsplit('$').next().is_some_and(|it| it.parse::<u32>().is_ok());
        let name = user.pool.class(made).filter(is_anonymous);
        let Some(class) = name.and_then(|it| self.class(classpath, it)) else { return Vec::new() };
        let visit = |method| MethodPart { class: class.clone(), method, instructions: WHOLE };
        (0..class.0.methods.len()).map(visit).collect()
    }
}

/// A field as `Statics.java` names it.
pub fn qualified(field: &Member<'_>) -> String {
    format!("{}.{}", field.owner.replace('/', "."), field.name)
}

/// The method of a call, or those behind a lambda or a method reference.
fn callees(class: &ClassFile, index: u16) -> Vec<Member<'_>> {
    match class.pool.dynamic(index) {
        Some(site) => {
            site.arguments.iter().filter_map(|&it| Some(class.pool.handle(it)?.member)).collect()
        }
        None => Vec::from_iter(class.pool.member(index)),
    }
}

/// The public methods of the JDK that lead to a gate.
fn hazard_of(callee: &Member<'_>) -> Option<Hazard> {
    let starts = |verbs: &[&str]| verbs.iter().any(|verb| callee.name.starts_with(verb));
    let names_file = ["(Ljava/lang/String;", "(Ljava/io/File;"]
        .iter()
        .any(|start| callee.name == "<init>" && callee.descriptor.starts_with(start));
    Some(match callee.owner {
        "java/io/File" if starts(&["create", "delete", "mkdir", "rename", "set"]) => Hazard::File,
        "java/io/FileOutputStream"
        | "java/io/FileWriter"
        | "java/io/RandomAccessFile"
        | "java/io/PrintStream"
        | "java/io/PrintWriter"
        | "java/util/Formatter"
            if names_file =>
        {
            Hazard::File
        }
        "java/nio/file/Files"
            if starts(&["copy", "create", "delete", "move", "set", "write"])
                || starts(&["newBufferedWriter", "newByteChannel", "newOutputStream"]) =>
        {
            Hazard::File
        }
        "java/nio/channels/FileChannel" if callee.name == "open" => Hazard::File,
        "java/util/prefs/Preferences" => Hazard::File,
        "java/net/URL" if callee.name == "openConnection" => Hazard::Network,
        "java/net/Socket"
        | "java/net/ServerSocket"
        | "java/net/DatagramSocket"
        | "java/net/http/HttpClient"
        | "java/nio/channels/SocketChannel"
        | "java/nio/channels/DatagramChannel"
        | "java/sql/DriverManager" => Hazard::Network,
        "java/lang/ProcessBuilder" if starts(&["start"]) => Hazard::Process,
        "java/lang/Runtime" | "java/lang/System" => match callee.name {
            "exec" => Hazard::Process,
            "exit" | "halt" => Hazard::Exit,
            "addShutdownHook" => Hazard::Hook,
            "getenv" => Hazard::Environment,
            _ => return None,
        },
        _ => return None,
    })
}
