<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.whittle</groupId>
    <artifactId>whittle-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>whittle-benchmarks</artifactId>
  <description>JMH benchmarks. Not published.</description>

  <properties>
    <unpublished>true</unpublished>
    <jmh.version>1.37</jmh.version>
    <sources.left.out>**/tpch/*</sources.left.out>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.whittle</groupId>
      <artifactId>whittle-enumerable</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.whittle</groupId>
      <artifactId>whittle-explain</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.whittle</groupId>
      <artifactId>whittle-parquet</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${sources.left.out}</exclude>
          </excludes>
          <annotationProcessorPaths>
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- TPC-H, whose tables and queries are in the same profile of quidem. -->
    <profile>
      <id>suites</id>
      <properties>
        <sources.left.out>none</sources.left.out>
      </properties>
      <dependencies>
        <dependency>
          <groupId>dev.whittle</groupId>
          <artifactId>whittle-quidem</artifactId>
          <version>${project.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
