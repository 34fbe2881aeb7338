//! Makes the test frameworks tell `Hooks.java` what they tell their own listeners.

use crate::lang::frameworks::testing::{HOOKS, Hook};
use crate::lang::jvm::{ClassFile, MethodDescriptor, Sort};
use crate::lang::rewriter::{Assembler, Probes, rewrite};

pub fn hooked_classes() -> String {
    HOOKS.iter().map(|hook| hook.class).collect::<Vec<_>>().join(",")
}

pub fn instrument(original: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(original).ok()?;
    let rewritten = rewrite(&class, original, |_, method, _, class| {
        let hook =
            HOOKS.iter().find(|hook| hook.class == class.name && hook.method == method.name)?;
        let parameters = MethodDescriptor::parse(&method.descriptor)?.parameters.len();
        // TestNG 6 has an overload with fewer parameters, which calls the other.
        (parameters == hook.parameters).then_some(())?;
        Some(Box::new(CallOnEntry {
            hook,
            first_slot: u16::from(!method.is_static && hook.passed > 0),
        }))
    });
    Some(rewritten?.bytes)
}

struct CallOnEntry {
    hook: &'static Hook,
    first_slot: u16,
}

impl Probes for CallOnEntry {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        let count = self.hook.passed.max(1);
        (0..count).for_each(|index| out.load(Sort::Reference, self.first_slot + index));
        let descriptor = format!("({})V", "Ljava/lang/Object;".repeat(count.into()));
        out.call("jglean/Hooks", self.hook.handler, &descriptor);
        Some(())
    }

    fn before(&mut self, _: &mut Assembler<'_>, _: usize) -> Option<()> {
        Some(())
    }

    fn after(&mut self, _: &mut Assembler<'_>, _: usize) {}
}
