package dev.embargo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. It uses only the HTTP API and the broker's own tools, and loads no Quarkus. */
@Command(
    name = "embargo",
    description = "Works with the messages in Embargo, and moves messages in and out.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = EmbargoCommand.Version.class,
    sortOptions = false,
    usageHelpAutoWidth = true,
    synopsisSubcommandLabel = "COMMAND",
    abbreviateSynopsis = true,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:All is done.",
      "1:Something was refused or not found, or the doctor found a problem.",
      "2:The command or its input is wrong, and nothing was done.",
      "3:It is incomplete: a server did not answer, output was cut short, or messages are left."
    },
    subcommands = {
      SendCommand.class,
      ListCommand.class,
      MessageCommands.Show.class,
      MessageCommands.Cancel.class,
      ImportCommand.class,
      ExportCommand.class,
      DoctorCommand.class,
      PluginCommands.class,
      CellsCommand.class
    })
public final class EmbargoCommand {
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"embargo " + getClass().getPackage().getImplementationVersion()};
    }
  }

  private static final Pattern OPTION = Pattern.compile("--[\\w-]+|-\\w");

  private EmbargoCommand() {}

  public static void main(String... arguments) {
    System.exit(
        create()
            .setOut(new PrintWriter(System.out, true, UTF_8))
            .setErr(new PrintWriter(System.err, true, UTF_8))
            .execute(arguments));
  }

  public static CommandLine create() {
    // The JDK would otherwise send a POST again by itself when its reply is lost.
    System.setProperty("sun.net.http.retryPost", "false");
    return new CommandLine(new EmbargoCommand())
        // A payload or a key may begin with an at sign.
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionStrategy(EmbargoCommand::run)
        .setParameterExceptionHandler(EmbargoCommand::wrongUse)
        .setExecutionExceptionHandler((thrown, command, parsed) -> failed(thrown, command));
  }

  /** A writer keeps a failed write to itself, and a full disk must not pass for success. */
  private static int run(CommandLine.ParseResult parsed) {
    int exitCode = new CommandLine.RunLast().execute(parsed);
    CommandLine command = parsed.commandSpec().commandLine();
    if (command.getOut().checkError()) {
      command.getErr().println("The output could not be written.");
      return Failure.INCOMPLETE;
    }
    return exitCode;
  }

  private static int wrongUse(CommandLine.ParameterException wrong, String[] arguments) {
    CommandLine command = wrong.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(Terminal.printable(withoutSecrets(wrong, arguments)));
    if (command.getSubcommands().isEmpty()) {
      CommandLine.UnmatchedArgumentException.printSuggestions(wrong, err);
      err.println("See " + command.getCommandSpec().qualifiedName() + " --help.");
    } else {
      command.usage(err);
    }
    return Failure.WRONG_USE;
  }

  /** Whatever follows an option that is misspelt or out of place may be a token or a password. */
  private static String withoutSecrets(CommandLine.ParameterException wrong, String[] arguments) {
    if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched) {
      boolean needsCommand = !wrong.getCommandLine().getSubcommands().isEmpty();
      Matcher option = OPTION.matcher(unmatched.getUnmatched().stream().findFirst().orElse(""));
      if (!option.lookingAt()) {
        return needsCommand ? "There is no such command." : "There are too many arguments.";
      }
      return "Unknown option: "
          + option.group()
          + (needsCommand ? ". Options go after the command." : ".");
    }
    String message = String.valueOf(wrong.getMessage());
    for (String argument : arguments) {
      if (argument.startsWith("--") && argument.contains("=")) {
        message = message.replace(argument, argument.substring(0, argument.indexOf('=')));
      }
    }
    return message;
  }

  private static int failed(Exception thrown, CommandLine command) throws Exception {
    Exception cause =
        thrown instanceof UncheckedIOException io ? Objects.requireNonNull(io.getCause()) : thrown;
    Failure failure =
        switch (cause) {
          case Failure known -> known;
          case NoSuchFileException missing ->
              Failure.wrongUse("There is no file or folder for " + missing.getFile() + ".");
          case AccessDeniedException denied ->
              Failure.wrongUse("You have no access to " + denied.getFile() + ".");
          case IOException _ ->
              Failure.incomplete("Reading or writing failed: " + cause.getMessage());
          default -> throw thrown;
        };
    command.getErr().println(Terminal.printable(failure.sentence()));
    return failure.exitCode();
  }
}
