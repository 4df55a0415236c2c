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

  <artifactId>accelport-plugin-opencl</artifactId>
  <description>Devices of any OpenCL driver that has shared virtual memory.</description>

  <properties>
    <test.jdk25.groups>jdk25 | !slow</test.jdk25.groups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-plugin-support</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.auto.service</groupId>
      <artifactId>auto-service-annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-conformance-tests</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-runtime</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.accelport</groupId>
      <artifactId>accelport-driver-doubles</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <POCL_DEVICES>pthread pthread</POCL_DEVICES>
            <POCL_CACHE_DIR>${project.build.directory}/pocl-cache</POCL_CACHE_DIR>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
