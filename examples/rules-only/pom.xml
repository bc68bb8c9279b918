<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>rules-only</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <whittle.version>0.1.0-SNAPSHOT</whittle.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.whittle</groupId>
      <artifactId>whittle-rules</artifactId>
      <version>${whittle.version}</version>
    </dependency>
  </dependencies>
</project>
