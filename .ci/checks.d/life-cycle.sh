# Model-checks the backends' life cycle. Arguments go to Maven.
mvn -B -ntp -Dquick -pl :accelport-registry -am verify -DexcludedGroups= -Dtest=LifeCycleRaceTest \
  -Dsurefire.failIfNoSpecifiedTests=false "$@"
grep -q 'Tests run: [1-9]' registry/target/surefire-reports/io.accelport.registry.internal.table.LifeCycleRaceTest.txt
