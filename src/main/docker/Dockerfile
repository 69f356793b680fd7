# From the root of the repository: docker build -f src/main/docker/Dockerfile -t embargo .
FROM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /build
COPY pom.xml ./
COPY .mvn .mvn
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet -Dmaven.test.skip package

FROM eclipse-temurin:25-jre
WORKDIR /app
# The libraries change least often, so they are a layer of their own.
COPY --from=build /build/target/quarkus-app/lib lib
COPY --from=build /build/target/quarkus-app/quarkus quarkus
COPY --from=build /build/target/quarkus-app/app app
COPY --from=build /build/target/quarkus-app/quarkus-run.jar ./
COPY --from=build /build/target/quarkus-app/embargo ./
ENV PATH="/app:$PATH"
USER 10001:10001
EXPOSE 8080
# Left alone, the JVM and malloc size themselves by the node's cores, past the pod's memory limit.
ENV JDK_JAVA_OPTIONS="-Xmx256m -XX:+UseG1GC -XX:ActiveProcessorCount=2 -XX:+ExitOnOutOfMemoryError"
ENV MALLOC_ARENA_MAX=2
ENTRYPOINT ["java", "-jar", "quarkus-run.jar"]
