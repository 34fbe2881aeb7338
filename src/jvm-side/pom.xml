<?xml version="1.0" encoding="UTF-8"?>
<!-- For contributors and their editors. jglean compiles these sources itself, without Maven. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jglean</groupId>
  <artifactId>jvm-side</artifactId>
  <version>0</version>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>US-ASCII</project.build.sourceEncoding>
  </properties>

  <!-- The launchers use the project's own test framework. -->
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId>
      <version>5.10.2</version><scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId>
      <version>1.10.2</version><scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>junit</groupId><artifactId>junit</artifactId>
      <version>4.13.2</version><scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.testng</groupId><artifactId>testng</artifactId>
      <version>7.5.1</version><scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- All that lies in this folder is embedded in the binary, so nothing may be built here. -->
    <directory>${project.basedir}/../../target/jvm-side</directory>
    <sourceDirectory>${project.basedir}</sourceDirectory>
    <testSourceDirectory>${project.basedir}/../../tests/jvm-side</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version>
        <configuration>
          <!-- `options` only says that Java 8 is old. -->
          <compilerArgs><arg>-Xlint:all,-options</arg><arg>-Werror</arg></compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <workingDirectory>${project.build.directory}</workingDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
