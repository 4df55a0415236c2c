<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.accelport</groupId>
    <artifactId>accelport-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>accelport-dlpack</artifactId>
  <description>Exchanges device buffers with other libraries through DLPack.</description>

  <properties>
    <test.jdk25.groups>jdk25 | !slow</test.jdk25.groups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-transport</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna-jpms</artifactId>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-sim</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-host</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
