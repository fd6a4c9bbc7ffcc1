//! The `morula` command.

fn main() -> std::process::ExitCode {
    morula::cli::main(std::env::args_os()).into()
}
