# Runs the Spark job on two real executor JVMs. The profile keeps Spark out of a plain `mvn verify`.
mvn -B -ntp -Pspark -pl :accelport-spark -am verify -Dtest='io/accelport/spark/*Test' \
  -Dsurefire.failIfNoSpecifiedTests=false
# That flag would also let a run pass in which no test was found.
grep -q 'Tests run: [1-9]' integrations/spark/target/surefire-reports/io.accelport.spark.ClusterTest.txt
