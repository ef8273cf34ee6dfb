<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tokcert</groupId>
  <artifactId>djl-adapter</artifactId>
  <version>0</version>
  <dependencies>
    <!-- It brings Gson, which the adapter uses too. -->
    <dependency>
      <groupId>ai.djl</groupId>
      <artifactId>api</artifactId>
      <version>0.40.0</version>
    </dependency>
  </dependencies>
</project>
