package dev.whittle.flink;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableException;
import org.apiguardian.api.API;

/**
 * Loads Whittle's planner classes where they can see Flink's. By default Flink keeps its planner,
 * and Calcite with it, in a class loader that the application cannot see.
 */
final class PlannerClassLoader extends ClassLoader {
  private static final String API = "dev.whittle.flink.";
  private static final String PLANNER = API + "planner.";
  private static final ClassLoader APPLICATION = PlannerClassLoader.class.getClassLoader();
  private static final Map<ClassLoader, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private PlannerClassLoader(ClassLoader planner) {
    super("whittle", planner);
  }

  @SuppressWarnings("unchecked")
  static BiConsumer<TableConfig, Boolean> installerFor(Class<?> ofPlanner) {
    ClassLoader loader =
        LOADERS.computeIfAbsent(ofPlanner.getClassLoader(), PlannerClassLoader::new);
    try {
      return (BiConsumer<TableConfig, Boolean>)
          loader.loadClass(PLANNER + "Installer").getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new TableException("The job's jar lacks classes of whittle-flink.jar.", e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith(PLANNER)) {
      return name.startsWith(API) ? APPLICATION.loadClass(name) : super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream file = APPLICATION.getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = file.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
