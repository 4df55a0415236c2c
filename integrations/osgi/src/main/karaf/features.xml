<?xml version="1.0" encoding="UTF-8"?>
<features name="accelport-${project.version}" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="accelport" version="${project.version}" description="The Accelport service and its shell commands">
    <bundle start-level="60">mvn:io.accelport/accelport-spi/${project.version}</bundle>
    <bundle start-level="60">mvn:io.accelport/accelport-registry/${project.version}</bundle>
    <bundle start-level="60">mvn:io.accelport/accelport-allocator/${project.version}</bundle>
    <bundle start-level="60">mvn:io.accelport/accelport-runtime/${project.version}</bundle>
    <bundle start-level="70">mvn:io.accelport/accelport-osgi/${project.version}</bundle>
  </feature>

  <feature name="accelport-plugin-support" version="${project.version}" description="What plugins need to call native drivers">
    <feature version="${project.version}">accelport</feature>
    <bundle start-level="60">mvn:net.java.dev.jna/jna-jpms/5.19.1</bundle>
    <bundle start-level="60">mvn:org.ow2.asm/asm/9.10.1</bundle>
    <bundle start-level="60">mvn:io.accelport/accelport-plugin-support/${project.version}</bundle>
  </feature>

  <feature name="accelport-host" version="${project.version}" description="The host CPU">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-host/${project.version}</bundle>
  </feature>

  <feature name="accelport-opencl" version="${project.version}" description="OpenCL devices">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-opencl/${project.version}</bundle>
  </feature>

  <feature name="accelport-cuda" version="${project.version}" description="NVIDIA CUDA">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-cuda/${project.version}</bundle>
  </feature>

  <feature name="accelport-hip" version="${project.version}" description="AMD HIP">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-hip/${project.version}</bundle>
  </feature>

  <feature name="accelport-bang" version="${project.version}" description="Cambricon BANG">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-bang/${project.version}</bundle>
  </feature>

  <feature name="accelport-npu" version="${project.version}" description="Huawei Ascend">
    <feature version="${project.version}">accelport</feature>
    <feature version="${project.version}">accelport-plugin-support</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-npu/${project.version}</bundle>
  </feature>

  <feature name="accelport-sim" version="${project.version}" description="The simulator">
    <feature version="${project.version}">accelport</feature>
    <bundle start-level="75">mvn:io.accelport/accelport-plugin-sim/${project.version}</bundle>
  </feature>
</features>
