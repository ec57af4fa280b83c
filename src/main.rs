fn main() -> std::process::ExitCode {
    oncowire::cli::main()
}
