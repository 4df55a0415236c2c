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

  <artifactId>accelport-prove</artifactId>
  <description>The kit's command: accelport with prove, whose encoder the other commands should not have to build.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <!-- It also brings every plugin. -->
      <groupId>io.accelport</groupId>
      <artifactId>accelport-cli</artifactId>
    </dependency>
    <dependency>
      <!-- The encoder alone, without the tokenizer, the ONNX reader or LangChain4j. -->
      <groupId>io.accelport</groupId>
      <artifactId>accelport-langchain4j</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-driver-doubles</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
