<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>fijibridge</groupId>
  <artifactId>imagej-for-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <!-- The versions in Fiji 2.17. -->
  <dependencies>
    <dependency><groupId>net.imagej</groupId><artifactId>ij</artifactId><version>1.54p</version></dependency>
    <dependency><groupId>org.scijava</groupId><artifactId>scijava-common</artifactId><version>2.99.2</version></dependency>
    <dependency><groupId>org.python</groupId><artifactId>jython-slim</artifactId><version>2.7.4</version></dependency>
  </dependencies>
</project>
