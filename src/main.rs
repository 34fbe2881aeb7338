fn main() -> std::process::ExitCode {
    jglean::run()
}
