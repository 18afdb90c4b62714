//! SCAFFOLD
pub fn mean(state: &mut super::State, text: &str) -> anyhow::Result<()> {
    super::settings::named(state, "mean", text)
}
pub fn by(state: &mut super::State, text: &str) -> anyhow::Result<()> {
    super::settings::named(state, "by", text)
}
