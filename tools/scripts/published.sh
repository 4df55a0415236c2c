# What a tree publishes. Source this file from bash, and call its functions in the tree's root.

# Prints the artifact IDs in the BOM.
published_libraries() {
  local bom
  bom=$(find . -maxdepth 3 -path '*/bom/pom.xml')
  [[ -f $bom ]] &&
    sed -n '/<dependencyManagement>/,/<\/dependencyManagement>/s#.*<artifactId>\(.*\)</artifactId>#\1#p' "$bom"
}

# built_jar ARTIFACT_ID prints the path of a module's main jar, or nothing if it is not built.
built_jar() {
  find "$PWD" -maxdepth 4 -path "*/target/$1-[0-9]*.jar" ! -regex '.*-\(sources\|javadoc\|tests\)\.jar'
}
