//! What an editor calls our settings.

use crate::base::setting::Setting;

/// The key under which editors that mix the settings of many tools send ours.
pub const SECTION: &str = "jglean";

/// What messages call a setting in an editor.
pub fn spell(setting: Setting) -> Option<(&'static str, &'static str)> {
    Some(match setting {
        Setting::Against => ("pass", "`against`"),
        Setting::Budget => ("set", "jglean.budget"),
        Setting::BuildArgs => ("set", "jglean.buildArgs"),
        Setting::Classpath => ("set", "jglean.classpath"),
        Setting::ConfirmOutside => ("turn on", "jglean.confirmOutside"),
        Setting::Force => ("remove it, or pass", "`force`"),
        Setting::Json => ("read", "the command's result"),
        Setting::MaxSteps => ("set", "jglean.maxSteps"),
        Setting::Repeat => ("pass", "`repeat`"),
        Setting::Root => ("open", "a workspace folder"),
        Setting::Test => ("pass", "`test`"),
        Setting::Timeout => ("set", "jglean.timeout"),
        Setting::FixedTrace => return None,
    })
}
