# The stand-ins for TurtleKit's CUDA package.

.PHONY: turtlekit test-turtlekit package-turtlekit

TURTLEKIT_VERSIONS := 3.0.0.4 master
TURTLEKIT_PACKAGE := kernwerk-turtlekit-$(VERSION)

# For each version, a folder in build/turtlekit/ whose content goes into TurtleKit's src/.
turtlekit:
	rm -rf build/turtlekit
	for version in $(TURTLEKIT_VERSIONS); do \
		mkdir -p build/turtlekit/$$version; \
		cp -R bindings/turtlekit/{common,$$version}/* build/turtlekit/$$version; \
	done
	cp LICENSE-MIT LICENSE-APACHE build/turtlekit

test-parts: test-turtlekit
test-turtlekit: $(TURTLEKIT_VERSIONS:%=test-turtlekit-%)

# TurtleKit itself compiles only as Java 8, so the package must too.
test-turtlekit-%: turtlekit build-java-demo
	rm -rf build/java/turtlekit-$*
	$(JAVA_HOME)/bin/javac --release 8 -Xlint:all,-options,-classfile -Werror -cp $(JAVA_CLASSES) -d build/java/turtlekit-$* \
		$$(find build/turtlekit/$* bindings/turtlekit/tests/{common,$*} -name '*.java')
	for device in auto cpu cuda; do \
		KERNWERK_DEVICE=$$device $(JAVA) -Dkernwerk.library=$(LIBRARY) -cp $(JAVA_CLASSES):build/java/turtlekit-$* Checks; \
	done

package: package-turtlekit
package-turtlekit: turtlekit
	mkdir -p $(PACKAGES)
	tar --create --gzip --owner=0 --group=0 --file $(PACKAGES)/$(TURTLEKIT_PACKAGE).tar.gz --directory build \
		--transform 's/^turtlekit/$(TURTLEKIT_PACKAGE)/' turtlekit
