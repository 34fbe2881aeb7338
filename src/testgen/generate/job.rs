//! One class on its way through the stages, and the answers to what their JVMs ask about it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::callers;
use super::classes::Classes;
use super::differences::{OLD, TODAY};
use super::gates::search_gates;
use super::link::JvmMessage;
use super::makers::MakerIndex;
use super::probes::{self, ClassTraits};
use super::resources::Resources;
use super::sites::ChangedLines;
use super::subject::{self, ClassUnderTest};
use crate::lang::java::LiteralValue;
use crate::lang::jvm::{ClassFile, ClassPath, Member};
use crate::run::recorder::confinement::gates;
use crate::sources::literals::regex_examples;

pub struct ClassJob<'a> {
    class: &'a str,
    pub subject: ClassUnderTest,
    pub classes: Classes,
    /// Today's classes, where `classes` are those of an old version.
    twin: Option<Classes>,
    is_about_twin: bool,
    /// The sites from this one on are the twin's.
    pub first_twin_site: usize,
    /// What every stage is told. See `Job.java`.
    pub rows: String,
    /// The tests as the last stage left them.
    pub draft: Vec<u8>,
    pub is_cut_short: bool,
}

impl<'a> ClassJob<'a> {
    /// `values` come best first.
    pub fn new(
        classpath: ClassPath,
        class: &'a str,
        values: &[LiteralValue],
        twin: Option<(ClassPath, &[ChangedLines; 2])>,
    ) -> Result<Self> {
        let (mut classes, mut subject) =
            (Classes::around(classpath, class)?, ClassUnderTest::default());
        let unchanged = ChangedLines::new();
        subject.read(&mut classes, class, twin.as_ref().map_or(&unchanged, |it| &it.1[OLD]))?;
        let first_twin_site = subject.sites.len();
        let mut rows = format!("class\t{class}\nlevel\t{}\n", subject.release);
        rows.extend(classes.classpath.paths().map(|it| format!("classpath\t{}\n", it.display())));
        rows.extend(classes.tools().iter().map(|it| format!("tool\t{}\n", it.display())));
        let read_twin = |(classpath, changed): (ClassPath, &[ChangedLines; 2])| {
            rows.extend(classpath.paths().map(|it| format!("twinClasspath\t{}\n", it.display())));
            let mut classes = Classes::around(classpath, class)?;
            subject.read(&mut classes, class, &changed[TODAY]).map(|()| classes)
        };
        let twin = twin.map(read_twin).transpose()?;
        rows += &subject.rows(values);
        let (draft, is_about_twin, is_cut_short) = Default::default();
        Ok(Self {
            class,
            subject,
            classes,
            twin,
            is_about_twin,
            first_twin_site,
            rows,
            draft,
            is_cut_short,
        })
    }

    /// `stage` has the rows for this JVM alone. Gives `None` for a message that is no question.
    pub fn answer(
        &mut self,
        asked: &JvmMessage,
        stage: &str,
        makers: &Mutex<MakerIndex>,
        resources: &Resources,
    ) -> Result<Option<Vec<u8>>> {
        let (text, sites) = (asked.text(), self.subject.sites.len());
        let classes = match &mut self.twin {
            // Calls are made up for the old version alone.
            Some(twin) if self.is_about_twin && !matches!(&*asked.kind, "callers" | "makers") => {
                twin
            }
            _ => &mut self.classes,
        };
        Ok(Some(match asked.kind.as_str() {
            "guarded" => gates::gated_classes(&search_gates()).into(),
            "guard" => gates::install(&search_gates(), &asked.body)?,
            "job" => {
                self.is_about_twin = false;
                format!("{}\n{stage}", self.rows).into()
            }
            "twin" => {
                self.is_about_twin = text.parse()?;
                return Ok(None);
            }
            "draft" => self.draft.clone(),
            "class" => classes.instrumented(&text, sites)?,
            "test" => {
                let (test, mut traits) = (ClassFile::parse(&asked.body)?, ClassTraits::default());
                traits.caller.is_test = true;
                probes::instrument_other(&test, &asked.body, &traits, sites)
                    .unwrap_or(asked.body.clone())
            }
            "origin" => format!("{:?}", classes.origin(&text)).to_uppercase().into(),
            "isLocal" => resources.is_local(Path::new(&text)).to_string().into(),
            "parameters" => {
                let parsed = classes.parse(&text)?;
                let rows = parsed.map(|(class, bytes)| subject::parameter_rows(&class, &bytes));
                rows.unwrap_or_default().join("\n").into()
            }
            "annotations" => {
                let rows = classes.parse(&text)?.map(|(class, _)| subject::annotation_rows(&class));
                rows.unwrap_or_default().join("\n").into()
            }
            "memos" => classes.memos(&text)?.join("\n").into(),
            "hazards" | "filled" => answer_on_code(classes, &asked.kind, &text)?.into(),
            "callers" => callers::callers(&mut classes.classpath, self.class).join("\n").into(),
            "examples" => {
                let examples = regex_examples(&LiteralValue::string(&text));
                examples.iter().map(subject::encoded).collect::<Vec<_>>().join("\n").into()
            }
            "makers" => {
                let mut index = makers.lock().unwrap_or_else(PoisonError::into_inner);
                index.makers(&mut classes.classpath, self.class, &text).join("\n").into()
            }
            _ => return Ok(None),
        }))
    }
}

fn answer_on_code(classes: &mut Classes, kind: &str, question: &str) -> Result<String> {
    Ok(match (kind, &Vec::from_iter(question.split('\t'))[..]) {
        ("hazards", &[owner, name, descriptor]) => {
            let hazards = classes.hazards(&Member { owner, name, descriptor });
            Vec::from_iter(hazards.iter().map(|&it| (it as usize).to_string())).join("\t")
        }
        ("filled", &[class, start, end]) => classes.filled(class, start.parse()?..end.parse()?),
        _ => bail!("a damaged question"),
    })
}
