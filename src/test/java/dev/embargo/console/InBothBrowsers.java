package dev.embargo.console;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A main journey, which gets Chromium and then Firefox as its {@link Browser}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@ParameterizedTest(name = "in {0}", autoCloseArguments = false)
@MethodSource("dev.embargo.console.ConsoleIT#browsers")
@interface InBothBrowsers {}
