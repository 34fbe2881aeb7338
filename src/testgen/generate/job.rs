//! One class on its way through the stages, and the answers to what their JVMs ask about it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::callers;
use super::classes::Classes;
use super::gates::search_gates;
use super::link::JvmMessage;
use super::makers::MakerIndex;
use super::probes::{self, ClassTraits};
use super::resources::Resources;
use super::subject::{self, ClassUnderTest};
use crate::lang::java::LiteralValue;
use crate::lang::jvm::{ClassFile, ClassPath, Member};
use crate::run::recorder::confinement::gates;
use crate::sources::literals::regex_examples;

pub struct ClassJob<'a> {
    class: &'a str,
    pub subject: ClassUnderTest,
    pub classes: Classes,
    /// What every stage is told. See `Job.java`.
    pub rows: String,
    /// The tests as the last stage left them.
    pub draft: Vec<u8>,
    pub is_cut_short: bool,
}

impl<'a> ClassJob<'a> {
    /// `values` come best first.
    pub fn new(classpath: ClassPath, class: &'a str, values: &[LiteralValue]) -> Result<Self> {
        let mut classes = Classes::around(classpath, class)?;
        let subject = ClassUnderTest::read(&mut classes, class)?;
        let mut rows = format!("class\t{class}\nlevel\t{}\n", subject.release);
        rows.extend(classes.classpath.paths().map(|it| format!("classpath\t{}\n", it.display())));
        rows.extend(classes.tools().iter().map(|it| format!("tool\t{}\n", it.display())));
        rows += &subject.rows(values);
        Ok(Self { class, subject, classes, rows, draft: Vec::new(), is_cut_short: false })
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
        let classpath = &mut self.classes.classpath;
        Ok(Some(match asked.kind.as_str() {
            "guarded" => gates::gated_classes(&search_gates()).into(),
            "guard" => gates::install(&search_gates(), &asked.body)?,
            "job" => format!("{}\n{stage}", self.rows).into(),
            "draft" => self.draft.clone(),
            "class" => match self.subject.instrumented.get(&text) {
                Some(own) => own.clone(),
                None => self.classes.instrumented(&text, sites)?,
            },
            "test" => {
                let (test, mut traits) = (ClassFile::parse(&asked.body)?, ClassTraits::default());
                traits.caller.is_test = true;
                probes::instrument_other(&test, &asked.body, &traits, sites)
                    .unwrap_or(asked.body.clone())
            }
            "origin" => format!("{:?}", self.classes.origin(&text)).to_uppercase().into(),
            "isLocal" => resources.is_local(Path::new(&text)).to_string().into(),
            "parameters" => {
                let parsed = self.classes.parse(&text)?;
                let rows = parsed.map(|(class, bytes)| subject::parameter_rows(&class, &bytes));
                rows.unwrap_or_default().join("\n").into()
            }
            "annotations" => {
                let rows =
                    self.classes.parse(&text)?.map(|(class, _)| subject::annotation_rows(&class));
                rows.unwrap_or_default().join("\n").into()
            }
            "memos" => self.classes.memos(&text)?.join("\n").into(),
            "hazards" | "filled" => self.answer_on_code(&asked.kind, &text)?.into(),
            "callers" => callers::callers(classpath, self.class).join("\n").into(),
            "examples" => {
                let examples = regex_examples(&LiteralValue::string(&text));
                examples.iter().map(subject::encoded).collect::<Vec<_>>().join("\n").into()
            }
            "makers" => {
                let mut index = makers.lock().unwrap_or_else(PoisonError::into_inner);
                index.makers(classpath, self.class, &text).join("\n").into()
            }
            _ => return Ok(None),
        }))
    }

    fn answer_on_code(&mut self, kind: &str, question: &str) -> Result<String> {
        Ok(match (kind, &Vec::from_iter(question.split('\t'))[..]) {
            ("hazards", &[owner, name, descriptor]) => {
                let hazards = self.classes.hazards(&Member { owner, name, descriptor });
                Vec::from_iter(hazards.iter().map(|&it| (it as usize).to_string())).join("\t")
            }
            ("filled", &[class, start, end]) => {
                self.classes.filled(class, start.parse()?..end.parse()?)
            }
            _ => bail!("a damaged question"),
        })
    }
}
