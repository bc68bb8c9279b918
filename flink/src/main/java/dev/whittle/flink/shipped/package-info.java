/** Steps whose classes travel with a job. They may use only the JDK and Flink's Jackson. */
@API(status = API.Status.INTERNAL)
package dev.whittle.flink.shipped;

import org.apiguardian.api.API;
