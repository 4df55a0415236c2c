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

  <artifactId>accelport-lucene</artifactId>
  <description>Exact vector search for Lucene on any device.</description>

  <properties>
    <lucene.version>9.12.3</lucene.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-core</artifactId>
      <version>${lucene.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.auto.service</groupId>
      <artifactId>auto-service-annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-test-framework</artifactId>
      <version>${lucene.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-join</artifactId>
      <version>${lucene.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- Lucene's own suite is written for JUnit 4. -->
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-host</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-opencl</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-sim</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-driver-doubles</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
