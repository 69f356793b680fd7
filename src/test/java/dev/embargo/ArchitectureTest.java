package dev.embargo;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.embargo.store.Tx;
import dev.embargo.store.messages.HistoryTable;
import dev.embargo.store.messages.OutcomeTable;
import dev.embargo.store.messages.TimerTable;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.embargo");

  private static final List<String> LOWEST_FIRST =
      List.of(
              "message",
              "format",
              "cli",
              "loop",
              "config",
              "store",
              "broker",
              "parsing",
              "gateway",
              "lifecycle",
              "admission",
              "intake",
              "release",
              "control",
              "recurring",
              "transfer",
              "access",
              "api",
              "console",
              "ops",
              "start")
          .stream()
          .map(name -> "dev.embargo." + name + "..")
          .toList();

  @Test
  void everyPackageHasItsPlaceAndUsesOnlyThoseBelowIt() {
    classes().should().resideInAnyPackage(LOWEST_FIRST.toArray(String[]::new)).check(SOURCE);
    for (int i = 0; i < LOWEST_FIRST.size() - 1; i++) {
      String[] above = LOWEST_FIRST.subList(i + 1, LOWEST_FIRST.size()).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(LOWEST_FIRST.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above)
          .check(SOURCE);
    }
  }

  @Test
  void onlyTheLifecycleAndTheReleaseChangeAStoredMessage() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.embargo.admission",
            "dev.embargo.intake",
            "dev.embargo.control",
            "dev.embargo.recurring",
            "dev.embargo.transfer",
            "dev.embargo.api")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(TimerTable.class, OutcomeTable.class, HistoryTable.class)
        .check(SOURCE);
  }

  @Test
  void theCommandLineNeedsNoFramework() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.embargo.message", "dev.embargo.format", "dev.embargo.cli")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.quarkus..", "io.smallrye..", "jakarta..")
        .check(SOURCE);
  }

  @Test
  void onlyTheStoreSendsStatements() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.embargo.store..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(java.sql.Statement.class)
        .orShould()
        .accessTargetWhere(targetOwner(type(Tx.class)).and(not(target(name("announce")))))
        .check(SOURCE);
  }

  @Test
  void onlyTheBrokerPackageHoldsConnectionsAndChannels() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.embargo.broker", "dev.embargo.cli")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(com.rabbitmq.client.ShutdownNotifier.class)
        .check(SOURCE);
  }
}
